import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { ChildRow } from '../../src/protocol/chat'
import type { Question } from '../../src/protocol/entries'
import { Icon } from '../controls/icon'
import { BoardRow, STATES, type Standing } from './board-row'
import './changes.css'
import './board.css'

interface Props {
  rows: ChildRow[]
  questions: Question[]
}

/** An orchestrator's children. They keep their places, so that no button moves from under the pointer. */
export function Board({ rows, questions }: Props): VNode {
  const [open, setOpen] = useState(true)
  const standingOf = ({ id, state }: ChildRow): Standing =>
    questions.some(({ child }) => child === id) ? 'waiting' : state
  const summary = summarize(rows.map(standingOf))

  return (
    <section class="changes board" aria-label="Board">
      <div class="changes-row">
        <button type="button" class="changes-name" aria-expanded={open} onClick={() => setOpen(!open)}>
          <Icon name={open ? 'chevron-down' : 'chevron-right'} />
          <span>Board</span>{' '}
          <span class="ellipsis quiet changes-folder" title={summary}>
            {summary}
          </span>
        </button>
      </div>
      {open && (
        <ul>
          {rows.map((row) => (
            <BoardRow key={row.id} row={row} standing={standingOf(row)} />
          ))}
        </ul>
      )}
    </section>
  )
}

/** As in "1 waiting · 2 working". What needs the user comes first, since a narrow view cuts off the end. */
function summarize(standings: Standing[]): string {
  return Object.entries(STATES)
    .map(([standing, { name }]) => ({ name, amount: standings.filter((each) => each === standing).length }))
    .flatMap(({ name, amount }) => (amount > 0 ? `${amount} ${name}` : []))
    .join(' · ')
}
