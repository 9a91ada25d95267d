import type { VNode } from 'preact'
import type { WorkflowRun } from '../../src/protocol/entries'
import { dollars } from '../../src/protocol/meter'
import { Icon } from '../controls/icon'
import { compactNumber } from '../format'
import { command, say } from '../host'
import './changes.css'
import './workflow.css'

const STATES: Record<WorkflowRun['state'], { icon: string; name: string }> = {
  running: { icon: 'loading', name: 'Running' },
  done: { icon: 'pass', name: 'Finished' },
  failed: { icon: 'error', name: 'Failed' },
  cancelled: { icon: 'circle-slash', name: 'Cancelled' },
}

interface Props {
  run: WorkflowRun
  /** No turn is running, so a message would not have to wait. */
  isIdle: boolean
  onActed(): void
}

/** Where a run stands. Its agents and its report are in the transcript. */
export function WorkflowCard({ run, isIdle, onActed }: Props): VNode {
  const { name, state, phases, agents, spent, kept = [] } = run
  const button = (text: string, subject: string, action: () => void): VNode => (
    <button
      type="button"
      class="text-button"
      aria-label={`${text} ${subject}`}
      onClick={() => {
        action()
        onActed()
      }}
    >
      {text}
    </button>
  )
  const figures = [
    state === 'running' && agents.running > 0 && `${agents.running} working`,
    `${agents.done} done`,
    agents.failed > 0 && `${agents.failed} failed`,
    `${compactNumber(spent.tokens)}\u00a0tokens`,
    spent.cost !== undefined && dollars(spent.cost),
  ]
  return (
    <section class="changes workflow" aria-label="Workflow">
      <div class="changes-row">
        <span class="changes-name">
          <Icon name={STATES[state].icon} />
          <span class="ellipsis">{name}</span>{' '}
          <span class="ellipsis quiet changes-folder" role="status">
            {STATES[state].name}
          </span>
        </span>
        {state === 'running' && button('Cancel', 'the workflow', () => command({ type: 'cancel' }))}
        {state !== 'done' && isIdle && button('Resume', 'the workflow', () => say('/workflow resume'))}
      </div>
      {phases.length > 0 && (
        <ol class="workflow-line workflow-phases" aria-label="Phases">
          {phases.map((phase) => (
            <li key={phase} aria-current={state !== 'done' && phase === phases.at(-1) ? 'step' : undefined}>
              {phase}
            </li>
          ))}
        </ol>
      )}
      <p class="workflow-line">Agents: {figures.filter(Boolean).join(' · ')}</p>
      {kept.map((slug) => (
        <div key={slug} class="changes-row">
          <span class="changes-name" title={`tiller/${slug} has work that is not merged`}>
            <Icon name="git-branch" />
            <span class="ellipsis">{slug}</span>
          </span>
          {isIdle && button('Merge', slug, () => say(`/workflow merge ${slug}`))}
        </div>
      ))}
    </section>
  )
}
