/** Finds routines that are made only of edits: files that are changed together, time after time. */
import type { Work } from '../../../core/shell/pacing'
import type { Chat, Deed } from './chats'
import { mine, type Routine } from './mine'

/** More than for commands, since any work that goes on for a while comes back to a file and its test. */
const LEAST = { files: 3, chats: 3 }

export function* mineEdits(chats: Chat[]): Work<Routine[]> {
  const jobs = chats.flatMap((chat) => byRequest(chat.steps).map((steps) => ({ ...chat, steps: asJob(steps) })))
  const routines = yield* mine(jobs)
  return routines.filter(
    ({ telling, occurrences }) => telling.length >= LEAST.files && occurrences.length >= LEAST.chats,
  )
}

function byRequest(steps: Deed[]): Deed[][] {
  const groups: Deed[][] = []
  for (const step of steps) {
    const last = groups.at(-1)
    if (last?.[0]?.request === step.request) last.push(step)
    else groups.push([step])
  }
  return groups
}

/** The files come first, each once and sorted, since their order means nothing. */
function asJob(steps: Deed[]): Deed[] {
  // Beside a telling command, edits are part of that command's routine.
  if (steps.some(({ kind }) => kind === 'telling')) return []
  const edits = new Map(steps.flatMap((step) => (step.isEdit ? [[step.key, step]] : [])))
  return [
    ...[...edits.values()].sort((a, b) => (a.key < b.key ? -1 : 1)).map((step): Deed => ({ ...step, kind: 'telling' })),
    ...steps.filter(({ isEdit }) => !isEdit).map((step): Deed => ({ ...step, kind: 'filler' })),
  ]
}
