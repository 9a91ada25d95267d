/** What the judge is shown. Each record is one line of JSON, so no text can pass for another record. */
import { shortPath } from '../../core/paths'
import { head, tail } from '../../core/text'
import type { Turn } from '../../core/thread'
import type { Entry } from '../../protocol/entries'
import { activeEntries } from '../../protocol/rewind'
import type { StepLabel } from '../../protocol/steps'

/** No one record takes more of the room than this, so that a long output cannot crowd out the rest. */
const SHARE = 1 / 6
const FRAME_BYTES = 100

interface Fact {
  kind: 'user' | 'claim' | 'tool' | 'changed'
  step?: string
  outcome?: string
  text: string
}

/** The condition, then as much of the record as fits in `room` bytes. It comes from the log, which no summary touches. */
export function writeEvidence(turn: Turn, condition: string, room: number): string {
  const asked = JSON.stringify({ condition })
  const facts = factsOf(activeEntries(turn.history()), turn)
  const lines: string[] = []
  let left = room - Buffer.byteLength(asked) - FRAME_BYTES
  for (const fact of facts.toReversed()) {
    const line = JSON.stringify({ ...fact, text: shortened(fact.text, Math.floor(room * SHARE)) })
    left -= Buffer.byteLength(line) + 1
    if (left < 0) break
    lines.push(line)
  }
  const omitted = facts.length - lines.length
  return [asked, ...(omitted > 0 ? [JSON.stringify({ omitted })] : []), ...lines.reverse()].join('\n')
}

function shortened(text: string, bytes: number): string {
  return Buffer.byteLength(text) <= bytes ? text : `${head(text, bytes >> 1)}\n[cut]\n${tail(text, bytes >> 1)}`
}

function factsOf(entries: Entry[], { workspace }: Turn): Fact[] {
  const labels = new Map<string, StepLabel>()
  const answer = entries.findLast(({ type }) => type === 'assistant')

  function read(entry: Entry, parent = ''): Fact[] {
    switch (entry.type) {
      case 'child':
        return read(entry.entry, `${parent}${entry.callId}/`)
      case 'user':
        return parent ? [] : [{ kind: 'user', text: entry.text }]
      case 'assistant':
        for (const { id, label } of entry.calls) labels.set(parent + id, label)
        return entry === answer ? [{ kind: 'claim', text: entry.text }] : []
      case 'changed': {
        const paths = [...entry.files.map(({ path }) => path), ...(entry.uncovered ?? [])]
        const text = paths.map((path) => shortPath(workspace.roots, path)).join('\n')
        return text ? [{ kind: 'changed', text }] : []
      }
      case 'result': {
        const { callId, outcome, view, text } = entry
        const { action = 'use', subject = '' } = labels.get(parent + callId) ?? {}
        // What another agent reports is only its word. Its own steps are in the record too.
        const kind = action === 'delegate' ? 'claim' : 'tool'
        return [{ kind, step: `${action} ${subject}`, outcome, text: view?.type === 'diff' ? view.patch : text }]
      }
      default:
        return []
    }
  }

  return entries.flatMap((entry) => read(entry))
}
