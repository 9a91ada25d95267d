import type { VNode } from 'preact'
import type { Suggestion } from '../../src/protocol/entries'
import { Button, Buttons } from '../controls/button'
import { say } from '../host'
import { DiffCounts } from '../views/diff'
import { StepView } from '../views/step-view'
import './question.css'

interface Props {
  suggestion: Suggestion
  /** How many wait behind this one. */
  more: number
  onDecided(): void
}

export function SuggestionCard({ suggestion: { id, title, diff }, more, onDecided }: Props): VNode {
  const decide = (verb: 'accept' | 'reject'): void => {
    say(`/${verb} ${id}`)
    onDecided()
  }
  return (
    <section class="question" aria-label="Suggestion">
      <p class="question-origin ellipsis" title={diff.location.path}>
        {more > 0 && `${more} more waiting · `}
        {diff.location.label}
      </p>
      <h2>
        {title} <DiffCounts added={diff.added} removed={diff.removed} />
      </h2>
      <StepView view={diff} />
      <Buttons>
        <Button onClick={() => decide('accept')}>Accept</Button>
        <Button secondary onClick={() => decide('reject')}>
          Reject
        </Button>
      </Buttons>
    </section>
  )
}
