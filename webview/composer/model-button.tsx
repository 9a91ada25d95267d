import type { VNode } from 'preact'
import type { ModeInfo } from '../../src/protocol/offer'
import { Icon } from '../controls/icon'
import { act } from '../host'

/** Shows the model that will answer, which is the mode's own if it has one. */
export function ModelButton({ chosen, mode }: { chosen?: string; mode?: ModeInfo }): VNode {
  const model = mode?.model ?? chosen
  return (
    <button
      type="button"
      class="text-button composer-model"
      aria-label={model && `Model: ${model}`}
      title={
        mode?.model
          ? `Set by the mode "${mode.name}". Choose the model for other modes`
          : 'Choose a model or its reasoning effort'
      }
      onClick={() => act('pickModel')}
    >
      <span class="ellipsis">{model ?? 'Choose a model'}</span>
      <Icon name="chevron-down" />
    </button>
  )
}
