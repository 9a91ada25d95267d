import type { VNode } from 'preact'
import type { Proposal } from '../../src/protocol/entries'
import { Button, Buttons } from '../controls/button'
import { fileTarget } from '../controls/link'
import { capitalized } from '../format'
import { post, say } from '../host'
import './question.css'

/** A plan or spec that waits for the user. */
export function ProposalCard({ proposal, onApproved }: { proposal: Proposal; onApproved(): void }): VNode {
  const { noun, title, path } = proposal
  const approve = (): void => {
    say('/approve')
    onApproved()
  }
  return (
    <section class="question" aria-label={`${capitalized(noun)} to approve`}>
      <p class="question-origin">{capitalized(noun)} to approve</p>
      <h2>{title || `Untitled ${noun}`}</h2>
      <Buttons>
        <Button onClick={approve}>Approve</Button>
        <Button secondary onClick={() => post(fileTarget({ path }))}>
          Open
        </Button>
      </Buttons>
      <p class="question-hint">Your edits to the {noun} count. Any other message is feedback.</p>
    </section>
  )
}
