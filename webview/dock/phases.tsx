import type { VNode } from 'preact'
import { PHASES, type Phase } from '../../src/protocol/entries'
import { capitalized } from '../format'
import './phases.css'

/** How far compose mode has come. */
export function Phases({ current }: { current: Phase }): VNode {
  return (
    <ol class="phases" aria-label="Phases">
      {PHASES.map((phase, index) => (
        <li
          key={phase}
          class={index <= PHASES.indexOf(current) ? 'phase-reached' : undefined}
          aria-current={phase === current ? 'step' : undefined}
          title={capitalized(phase)}
        >
          <span>{capitalized(phase)}</span>
        </li>
      ))}
    </ol>
  )
}
