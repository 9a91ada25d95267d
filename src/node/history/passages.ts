/** Turns a log into what can be found: messages, attachments, and steps, each a call with its result. */
import { mapStrings, oneLine, withoutControls } from '../../core/text'
import { parseArguments } from '../../core/toolbox'
import type { AssistantEntry, Entry, ResultEntry } from '../../protocol/entries'
import { stepVerb } from '../../protocol/steps'
import type { Line } from '../session-log'

export interface Passage {
  /** Who spoke, or what was done. */
  heading: string
  text: string
  /** The files that the text comes from. */
  paths: string[]
  /** The command that printed it. */
  command?: string
}

type Span = Pick<Line, 'start' | 'end'>
type Call = AssistantEntry['calls'][number]

/** A step's passage comes with its result, and `call` is the earlier line that it also needs. */
type Found = Passage & { call?: Span }

/** These only repeat what is stored elsewhere, without saying which file it came from. */
const REPEATERS = new Set<unknown>(['history', 'recall'])

/** Takes the lines of a log in order. */
export class PassageReader {
  private readonly unanswered = new Map<string, { call: Call; line: Span }>()

  /** Where reading must start again for the results that are still to come to find their calls. */
  get waitingSince(): number | undefined {
    const [oldest] = this.unanswered.values()
    return oldest?.line.start
  }

  read({ record, start, end }: Line): Found[] {
    if (record.type === 'session') return []
    if (record.type === 'turn_end') this.unanswered.clear()
    try {
      return this.passagesOf(record, { start, end }, '')
        .map((found) => ({ ...found, heading: oneLine(found.heading, 120), text: withoutControls(found.text).trim() }))
        .filter(({ text }) => text)
    } catch {
      // An entry that lacks its fields costs only itself.
      return []
    }
  }

  private passagesOf(entry: Entry, line: Span, thread: string): Found[] {
    switch (entry.type) {
      case 'child':
        return this.passagesOf(entry.entry, line, `${thread}${entry.callId}/`)
      case 'user':
        return [
          { heading: thread ? 'Task of a sub-agent' : 'User', text: entry.text, paths: [] },
          ...(entry.attachments ?? []).map(({ label, text = '', location }) => ({
            heading: `Attached ${label}`,
            text,
            paths: location ? [location.path] : [],
          })),
        ]
      case 'assistant':
        for (const call of entry.calls) {
          // A server may use an id again, and the oldest line must stay first.
          this.unanswered.delete(thread + call.id)
          this.unanswered.set(thread + call.id, { call, line })
        }
        return [{ heading: thread ? 'Sub-agent' : 'Assistant', text: entry.text, paths: [] }]
      case 'result': {
        const asked = this.unanswered.get(thread + entry.callId)
        this.unanswered.delete(thread + entry.callId)
        const step = asked && stepOf(asked.call, entry)
        return step ? [{ ...step, heading: `${thread && 'Sub-agent: '}${step.heading}`, call: asked.line }] : []
      }
      default:
        return []
    }
  }
}

function stepOf(
  { name, label, arguments: json }: Call,
  { outcome, text, view, memo }: ResultEntry,
): Passage | undefined {
  const args = parseArguments(json)
  if (REPEATERS.has(name === 'tool' ? args?.name : name)) return undefined
  const given = stringsIn(args ?? json)
  // A label is usually an argument, cut to one line.
  const start = oneLine(label.subject, 40).replace(/…$/, '')
  const subject = given.some((value) => oneLine(value, 1000).includes(start)) ? [] : [label.subject]
  const places = [label.location, memo?.seen, ...(view?.type === 'locations' ? view.locations : [])]
  return {
    heading: `${stepVerb(label, outcome)} ${label.subject}`,
    text: [...subject, ...given, text].join('\n'),
    paths: places.flatMap((place) => place?.path ?? []),
    command: view?.type === 'terminal' ? view.command : undefined,
  }
}

/** As JSON, a line break would run into the word after it. */
function stringsIn(value: unknown): string[] {
  const strings: string[] = []
  mapStrings(value, (text) => {
    strings.push(text)
    return text
  })
  return strings
}
