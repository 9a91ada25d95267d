import type { VNode } from 'preact'
import type { QueuedPrompt } from '../../src/protocol/entries'
import type { Draft } from '../composer/use-draft'
import { Icon, IconButton } from '../controls/icon'
import { command } from '../host'
import './queue.css'

export function Queue({ prompts, draft }: { prompts: QueuedPrompt[]; draft: Draft }): VNode {
  return (
    <ul class="queue" aria-label="Queued messages">
      {prompts.map((prompt) => (
        <Queued key={prompt.id} prompt={prompt} draft={draft} />
      ))}
    </ul>
  )
}

function Queued({ prompt, draft }: { prompt: QueuedPrompt; draft: Draft }): VNode {
  const { id, steer, attachments = [] } = prompt
  const text = prompt.text || attachments.map(({ label }) => label).join(', ')
  // Each button removes itself, so the focus goes back to the composer.
  const run = (type: 'steer' | 'unqueue'): void => {
    command({ type, id })
    draft.focus()
  }
  const edit = (): void => {
    run('unqueue')
    draft.add(prompt)
  }
  return (
    <li>
      <Icon name={steer ? 'debug-step-into' : 'clockface'} />
      <span class="queue-text ellipsis" title={text}>
        {text}
      </span>
      {steer ? (
        <span class="queue-note">Next step</span>
      ) : (
        <IconButton icon="arrow-up" label="Send now" onClick={() => run('steer')} />
      )}
      <IconButton icon="edit" label="Edit" onClick={edit} />
      <IconButton icon="close" label="Remove" onClick={() => run('unqueue')} />
    </li>
  )
}
