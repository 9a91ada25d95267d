/** `/dream` and `/distill` end in suggestions, which wait in the log until the user accepts or rejects them. */
import { randomUUID } from 'node:crypto'
import { diffView } from '../../core/diff'
import type { Turn } from '../../core/thread'
import type { Suggestion } from '../../protocol/entries'
import type { Location } from '../../protocol/steps'

type Draft = Omit<Suggestion, 'id' | 'diff'> & { id?: string; location: Location }

export function suggest(turn: Turn, { location, id = randomUUID().slice(0, 8), ...draft }: Draft): void {
  turn.emit({ type: 'suggestion', suggestion: { ...draft, id, diff: diffView(location, draft.before, draft.after) } })
}
