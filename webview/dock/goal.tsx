import type { VNode } from 'preact'
import { type Goal, goalProgress } from '../../src/protocol/entries'
import { Icon } from '../controls/icon'
import { say } from '../host'
import './changes.css'
import './goal.css'

interface Props {
  goal: Goal
  canResume: boolean
  onCleared(): void
  onResumed(): void
}

/** What the turn is working towards, and how the last check went. */
export function GoalCard({ goal, canResume, onCleared, onResumed }: Props): VNode {
  const { condition, isCommand, verdict } = goal
  const resume = (): void => {
    say('/goal resume')
    onResumed()
  }
  const clear = (): void => {
    say('/goal clear')
    onCleared()
  }
  return (
    <section class="changes goal" aria-label="Goal">
      <div class="changes-row">
        <span class="changes-name">
          <Icon name="target" />
          <span>Goal</span>{' '}
          <span class="ellipsis quiet changes-folder" role="status">
            {goalProgress(goal)}
          </span>
        </span>
        {canResume && (
          <button type="button" class="text-button" aria-label="Resume the goal" onClick={resume}>
            Resume
          </button>
        )}
        <button type="button" class="text-button" aria-label="Clear the goal" onClick={clear}>
          Clear
        </button>
      </div>
      <p class="goal-text" title={condition}>
        {isCommand ? <code>{condition}</code> : condition}
      </p>
      {verdict && (
        <p class="goal-text goal-verdict quiet" title={verdict}>
          Not met: {verdict}
        </p>
      )}
    </section>
  )
}
