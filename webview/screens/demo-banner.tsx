import type { VNode } from 'preact'
import { Icon } from '../controls/icon'
import { act } from '../host'
import './demo-banner.css'

export function DemoBanner(): VNode {
  return (
    <section class="demo-banner" aria-label="Demo">
      <div class="column">
        <Icon name="beaker" />
        <p>
          <strong>Scripted demo.</strong> No model is involved, and the tools work on a temporary copy of a sample
          project.{' '}
          <button type="button" class="link" onClick={() => act('connect')}>
            Connect a provider
          </button>
        </p>
      </div>
    </section>
  )
}
