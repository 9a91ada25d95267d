/** What a terminal says of each event, whether it is a chat or one turn of a script. */
import type { ChildState, StuckEntry } from '../protocol/entries'
import type { SessionEvent } from '../protocol/events'
import { revealHidden } from '../protocol/hidden'
import { type StepLabel, stepVerb, type View } from '../protocol/steps'
import { CHECK_STATES, PATTERNS, spentLine, stepLine } from '../protocol/stuck'
import { printAside, printOut } from './print'

export type Tone = 'quiet' | 'good' | 'warning' | 'bad'

export interface Output {
  delta(text: string): void
  /** The whole of the reply, whether or not it came in deltas. */
  reply(text: string): void
  /** The deltas since the last reply are void. */
  discard(): void
  report(markdown: string): void
  aside(line: string, tone: Tone, view?: View): void
}

/** The model's words go to stdout and all else to stderr, each reply once it is whole and no retry can void it. */
export const PIPED: Output = {
  delta: () => undefined,
  reply: (text) => printOut(text.trim() && `${text.trimEnd()}\n`),
  discard: () => undefined,
  report: (text) => printOut(`${text}\n`),
  aside: printAside,
}

function describePause({ pattern, explanation, steps, spent }: StuckEntry): string {
  const behind = steps.map((step) => `  ${stepLine(step)}`)
  return [`\nPaused as stuck. ${PATTERNS[pattern]}: ${explanation}`, ...behind, `Spent: ${spentLine(spent)}`].join('\n')
}

export function eventPrinter(output: Output): (event: SessionEvent) => void {
  const labels = new Map<string, StepLabel>()
  const states = new Map<string, ChildState>()

  function print(event: SessionEvent, parent = ''): void {
    const aside = (line: string, tone: Tone = 'quiet', view?: View): void =>
      output.aside(`${parent && '  '}${line}`, tone, view)
    switch (event.type) {
      case 'text':
        output.delta(event.delta)
        break
      case 'discard':
        output.discard()
        break
      case 'assistant':
        if (!parent) output.reply(event.text)
        for (const { id, label } of event.calls) labels.set(parent + id, label)
        break
      case 'result': {
        const label = labels.get(parent + event.callId)
        labels.delete(parent + event.callId)
        if (!label) break
        const { view, outcome, facts = [] } = event
        const counts = view?.type === 'diff' ? ` +${view.added} −${view.removed}` : ''
        const why = outcome === 'error' || outcome === 'denied' ? event.text.split('\n', 1) : []
        const step = `${stepVerb(label, outcome)} ${revealHidden(label.subject)}${counts}`
        const tone = outcome === 'ok' ? 'good' : outcome === 'failed' || outcome === 'error' ? 'bad' : 'warning'
        aside(`• ${[step, ...facts, ...why].join(' · ')}`, tone, view)
        break
      }
      case 'status':
        if (event.until) aside(event.text, 'warning')
        break
      case 'report':
        output.report(event.text)
        break
      case 'compaction':
        if (event.kind === 'summary')
          aside(`Summarized earlier messages: about ${event.before} tokens became ${event.after}.`)
        break
      case 'notice':
        aside(event.text, event.level === 'warning' ? 'warning' : 'quiet')
        break
      case 'delegated': {
        const { id, state, detail } = event.child
        if (states.get(id) !== state) aside([`◦ ${id}: ${state}`, detail].filter(Boolean).join(' · '))
        states.set(id, state)
        break
      }
      case 'phase':
        aside(`${event.name}:`)
        break
      case 'checks': {
        const tone = event.state === 'passed' ? 'good' : 'warning'
        aside([CHECK_STATES[event.state], event.command].filter(Boolean).join(': '), tone)
        break
      }
      case 'stuck':
        if (event.pattern === 'requested') output.report(event.brief)
        else aside(describePause(event), 'warning')
        break
      case 'child':
        print(event.entry, `${event.callId}/`)
        break
      case 'turn_end':
        if (!parent) output.discard()
        if (event.outcome === 'failed' || event.outcome === 'cancelled')
          aside(event.problem ? `Error: ${event.problem.message}` : 'Stopped.', event.problem ? 'bad' : 'quiet')
        break
    }
  }

  return print
}
