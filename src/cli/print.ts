import { existsSync, readFileSync } from 'node:fs'
import type { Session } from '../core/session'
import { withoutControls } from '../core/text'
import type { ChildState, StuckEntry } from '../protocol/entries'
import type { SessionEvent } from '../protocol/events'
import { reduceSuggestions } from '../protocol/reduce'
import { type StepLabel, stepVerb } from '../protocol/steps'
import { CHECK_STATES, PATTERNS, spentLine, stepLine } from '../protocol/stuck'

export const printOut = (text: string): void => void process.stdout.write(withoutControls(text))

export const printAside = (line: string): void => void process.stderr.write(`${withoutControls(line)}\n`)

export const printJson = (value: unknown): void => void process.stdout.write(`${JSON.stringify(value)}\n`)

/** A plan or spec that is waiting is the turn's answer. */
export function printProposal({ id, conversation }: Session): void {
  const { proposal } = conversation.work
  if (!proposal || proposal.approved || !existsSync(proposal.path)) return
  printOut(readFileSync(proposal.path, 'utf8'))
  printAside(
    `\nEdit the ${proposal.noun} in ${proposal.path} if you like. To carry it out: tiller -r ${id} -p /approve`,
  )
}

/** What `/dream` or `/distill` has drafted, as diffs. */
export function printSuggestions(session: Session): void {
  for (const { id, title, diff } of session.history().reduce(reduceSuggestions, [])) {
    printOut(`\n${title}\n+++ ${diff.location.path}\n${diff.patch}\n`)
    printAside(`To decide: tiller -r ${session.id} -p "/accept ${id}", or "/reject ${id}"`)
  }
}

function describePause({ pattern, explanation, steps, spent }: StuckEntry): string {
  const behind = steps.map((step) => `  ${stepLine(step)}`)
  return [`\nPaused as stuck. ${PATTERNS[pattern]}: ${explanation}`, ...behind, `Spent: ${spentLine(spent)}`].join('\n')
}

/** Prints the model's words to stdout and all else to stderr, so that the answer can be piped. */
export function textPrinter(): (event: SessionEvent) => void {
  const labels = new Map<string, StepLabel>()
  const states = new Map<string, ChildState>()
  let midLine = false

  function endLine(): void {
    if (midLine) printOut('\n')
    midLine = false
  }

  function print(event: SessionEvent, parent = ''): void {
    const aside = (line: string): void => {
      endLine()
      printAside(`${parent && '  '}${line}`)
    }
    switch (event.type) {
      case 'text':
        // A pipe gets each reply once it is whole, since what a retry discards cannot be taken back.
        if (!process.stdout.isTTY) break
        printOut(event.delta)
        midLine = !event.delta.endsWith('\n')
        break
      case 'assistant':
        if (!process.stdout.isTTY && !parent && event.text.trim()) printOut(`${event.text.trimEnd()}\n`)
        endLine()
        for (const { id, label } of event.calls) labels.set(parent + id, label)
        break
      case 'result': {
        const label = labels.get(parent + event.callId)
        labels.delete(parent + event.callId)
        if (!label) break
        const { view, outcome, facts = [] } = event
        const counts = view?.type === 'diff' ? ` +${view.added} −${view.removed}` : ''
        const why = outcome === 'error' || outcome === 'denied' ? event.text.split('\n', 1) : []
        aside(`• ${[`${stepVerb(label, outcome)} ${label.subject}${counts}`, ...facts, ...why].join(' · ')}`)
        break
      }
      case 'status':
        if (event.until) aside(event.text)
        break
      case 'report':
        printOut(`${event.text}\n`)
        break
      case 'compaction':
        if (event.kind === 'summary')
          aside(`Summarized earlier messages: about ${event.before} tokens became ${event.after}.`)
        break
      case 'notice':
        aside(event.text)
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
      case 'checks':
        aside([CHECK_STATES[event.state], event.command].filter(Boolean).join(': '))
        break
      case 'stuck':
        if (event.pattern === 'requested') printOut(`${event.brief}\n`)
        else aside(describePause(event))
        break
      case 'child':
        print(event.entry, `${event.callId}/`)
        break
      case 'turn_end':
        if (event.outcome === 'failed' || event.outcome === 'cancelled')
          aside(event.problem ? `Error: ${event.problem.message}` : 'Stopped.')
        break
    }
  }

  return print
}
