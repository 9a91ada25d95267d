/** What is recorded when a turn is handed back, with the brief for another agent. */
import { shortPath } from '../../../core/paths'
import { namesSecretFile } from '../../../core/secret-values'
import { clip, oneLine, tail } from '../../../core/text'
import type { Turn } from '../../../core/thread'
import type { Entry, ResultEntry, StuckEntry } from '../../../protocol/entries'
import { activeEntries, isPoint } from '../../../protocol/rewind'
import { stepLine } from '../../../protocol/stuck'
import { isFinished } from '../../../protocol/tasks'
import { hasFailed, unmasked } from '../verdict'
import type { Monitor } from './monitor'
import { scrubber } from './scrub'
import type { Finding } from './step'

const LIMITS = { messages: 4, message: 2000, files: 30, steps: 12, output: 1500 }

export function evidenceOf(turn: Turn, finding: Finding, { spent, runs }: Monitor, ran?: string): StuckEntry {
  const check = ran && unmasked(ran)
  const history = turn.history()
  const scrub = scrubber(history)
  const { pattern } = finding
  const steps = finding.steps.map(({ callId, label, outcome }) => ({ callId, label, outcome }))
  const explanation = scrub(finding.explanation)
  // The check is run as the brief gives it, so one that cannot be given whole is left out.
  const usable = check && scrub(check) === check && !/[`\n]/.test(check) ? check : undefined
  const entries = activeEntries(history)
  const sections = [
    ['Goal', goal(entries, scrub)],
    ['State', state(turn, entries)],
    ['What was tried', [pattern === 'requested' ? '' : explanation, ...tried(entries, steps)].join('\n')],
    ['Latest failure', latestFailure(entries, runs, scrub)],
  ].flatMap(([title, body]) => (body?.trim() ? `## ${title}\n${withoutCheck(scrub(body.trim()))}` : []))
  return {
    ...{ type: 'stuck', pattern, explanation, steps, spent, check: usable },
    loopStart: pattern === 'unverified' ? undefined : firstOfItsReply(entries, steps[0]?.callId),
    brief: [...sections, ...(usable ? [`Check: \`${usable}\``] : [])].join('\n\n'),
  }
}

/** The brief's check is run without asking, so no output or file name may pass for it. */
const withoutCheck = (text: string): string => text.replace(/Check:(?= *`)/g, 'Check')

const quoted = (text: string): string => text.trim().replace(/^/gm, '> ')

/** A rewind takes back a whole reply. */
function firstOfItsReply(entries: Entry[], callId: string | undefined): string | undefined {
  const reply = entries.findLast((entry) => isPoint(entry, callId))
  return reply?.type === 'assistant' ? reply.calls[0]?.id : undefined
}

/** The first message sets the task, and the latest say where it stands. */
function goal(entries: Entry[], scrub: (text: string) => string): string {
  const messages = entries.flatMap((entry) => (entry.type === 'user' ? entry.text : []))
  return messages
    .filter((_, index) => index === 0 || index > messages.length - LIMITS.messages)
    .map((text) => quoted(clip(scrub(text), LIMITS.message)))
    .join('\n\n')
}

function state({ workspace, conversation }: Turn, entries: Entry[]): string {
  const paths = entries.flatMap((entry) => {
    const own = entry.type === 'child' ? entry.entry : entry
    return own.type === 'changed' ? own.files.map(({ path }) => shortPath(workspace.roots, path)) : []
  })
  const files = [...new Set(paths)]
  const more = files.length > LIMITS.files ? ` and ${files.length - LIMITS.files} more` : ''
  const open = conversation.work.tasks?.filter((task) => !isFinished(task)) ?? []
  return [
    files.length > 0
      ? `Changed so far: ${files.slice(0, LIMITS.files).join(', ')}${more}.`
      : 'No file has been changed.',
    ...open.slice(0, LIMITS.steps).map(({ title }) => `- Still to do: ${title}`),
  ].join('\n')
}

/** The steps behind the pause, or else the latest. Of an edit it gives the first line that was written. */
function tried(entries: Entry[], evidence: StuckEntry['steps']): string[] {
  const results = new Map(entries.flatMap((entry) => (entry.type === 'result' ? [[entry.callId, entry]] : [])))
  const calls = entries.flatMap((entry) => (entry.type === 'assistant' ? entry.calls : []))
  const steps = evidence.length > 0 ? evidence : calls.map(({ id, label }) => ({ callId: id, label }))
  return steps.slice(-LIMITS.steps).map(({ callId, label }) => {
    const { outcome = 'cancelled', view } = results.get(callId) ?? {}
    const written =
      view?.type === 'diff' && !namesSecretFile(view.location.label) && /^\+(.*\S.*)/m.exec(view.patch)?.[1]
    return `- ${stepLine({ label, outcome })}${written ? `: ${oneLine(written, 200)}` : ''}`
  })
}

function latestFailure(entries: Entry[], runs: Monitor['runs'], scrub: (text: string) => string): string {
  const commands = entries.filter(
    (entry): entry is ResultEntry => entry.type === 'result' && entry.view?.type === 'terminal',
  )
  const commandOf = ({ view }: ResultEntry): string => (view?.type === 'terminal' ? view.command : '')
  const failure = commands.findLast((result) => hasFailed(runs.get(commandOf(result)), result))
  if (!failure || namesSecretFile(commandOf(failure))) return ''
  const stillStands = commands.findLast((other) => commandOf(other) === commandOf(failure)) === failure
  // Scrubbed before it is cut, since half of a secret is no longer recognised.
  return stillStands ? quoted(`$ ${commandOf(failure)}\n${tail(scrub(failure.text), LIMITS.output)}`) : ''
}
