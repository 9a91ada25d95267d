/** How a child's turn ended, and what its parent is told of that. */
import { existsSync, readFileSync } from 'node:fs'
import { head, oneLine, plural } from '../../core/text'
import type { Child, ChildState, Entry, Mail, TurnEndEntry } from '../../protocol/entries'
import { CHECK_STATES } from '../../protocol/stuck'
import { ChangedFiles } from './changed-files'

const MAX_REPORT_BYTES = 8000
const MAX_FILES_NAMED = 20

const STATES: Record<TurnEndEntry['outcome'], ChildState> = {
  done: 'done',
  failed: 'failed',
  paused: 'stuck',
  cancelled: 'cancelled',
}

export interface News {
  change: Partial<Child>
  mail: Mail
}

export function filesText(files: string[]): string {
  const more = files.length > MAX_FILES_NAMED ? `, and ${plural(files.length - MAX_FILES_NAMED, 'other')}` : ''
  return files.slice(0, MAX_FILES_NAMED).join(', ') + more
}

/** From the child's own log, so that it is the same after a crash. Gives nothing if its last turn never ended. */
export function newsOf(child: Child, entries: Entry[]): News | undefined {
  const turn = entries.slice(child.heard)
  const index = turn.findLastIndex(({ type }) => type === 'turn_end')
  const end = turn[index]
  if (end?.type !== 'turn_end' || turn.slice(index).some(({ type }) => type === 'queued' || type === 'assistant'))
    return undefined
  const files = new ChangedFiles(child, entries).names
  const last = <Type extends Entry['type']>(type: Type): Extract<Entry, { type: Type }> | undefined =>
    turn.findLast((entry): entry is Extract<Entry, { type: Type }> => entry.type === type)

  const state = STATES[end.outcome]
  const trouble = end.problem?.message ?? (state === 'stuck' ? last('stuck')?.explanation : undefined)
  const proposal = last('work')?.work.proposal
  const document = proposal && !proposal.approved && existsSync(proposal.path) ? proposal : undefined
  const words = document ? readFileSync(document.path, 'utf8') : answersIn(turn)
  const checks = last('checks')
  const lines = [
    `Child ${child.id}: ${state}. ${trouble ?? ''}`.trim(),
    files.length > 0 ? `Changed: ${filesText(files)}` : 'It changed no files.',
    checks && [CHECK_STATES[checks.state], checks.command].filter(Boolean).join(': '),
    document && `It wrote a ${document.noun}. Only the user can approve that, in its tab; or give it to a new child.`,
    words.trim() && state !== 'cancelled' && `<report>\n${clipped(words.trim())}\n</report>`,
  ]
  const detail = trouble ?? (document ? `A ${document.noun} awaits your approval` : state === 'done' ? words : '')
  return {
    change: {
      ...{ state, files },
      heard: entries.length,
      detail: oneLine(detail, 200),
      awaited: child.awaited && state !== 'cancelled' && (state !== 'done' || Boolean(document)),
    },
    // What the user and the child say to each other afterwards can wait for the parent's next turn.
    mail: {
      id: `${child.id}:${entries.length}`,
      text: lines.filter(Boolean).join('\n'),
      wakes: child.awaited === true && state !== 'cancelled',
    },
  }
}

/** For an end that no turn of the child's records. Only a failure is worth waking for. */
export function stopped({ id }: Child, state: 'failed' | 'cancelled' | 'interrupted', why = ''): News {
  const text = `Child ${id}: ${state}. ${why || 'Its work is kept, and send resumes it.'}`
  return {
    change: { state, detail: oneLine(why, 200), ...(state === 'cancelled' && { awaited: false }) },
    mail: { id: `${id}:${crypto.randomUUID()}`, text, wakes: state === 'failed' },
  }
}

export function interrupted(child: Child, entries: Entry[]): News {
  const { change, mail } = stopped(child, 'interrupted')
  return { change: { ...change, files: new ChangedFiles(child, entries).names }, mail }
}

/** The last words of each turn. A follow-up must not hide the report that came before it. */
function answersIn(entries: Entry[]): string {
  const answers = ['']
  for (const entry of entries) {
    if (entry.type === 'assistant' && !entry.byUser) answers[answers.length - 1] = entry.text.trim()
    if (entry.type === 'turn_end' || entry.type === 'user') answers.push('')
  }
  return answers.filter(Boolean).join('\n\n')
}

function clipped(words: string): string {
  const start = head(words.replaceAll(/<(?=\/?(?:report|note)>)/g, '&lt;'), MAX_REPORT_BYTES)
  return start.length < words.length ? `${start}\n[Cut here. To hear the rest, ask it with send.]` : start
}
