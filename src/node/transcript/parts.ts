/** Picks what others may see from what the user saw. */
import { isSecretPath } from '../../core/policy/secrets'
import { REDACTED } from '../../core/redact'
import { namesSecretFile } from '../../core/secret-values'
import { EMPTY_CHAT, type Item, type StepItem } from '../../protocol/chat'
import type { Entry } from '../../protocol/entries'
import { reduce } from '../../protocol/reduce'
import { type StepLabel, stepVerb } from '../../protocol/steps'
import { CHECK_STATES } from '../../protocol/stuck'
import { DEEPEST, type Part, type Step } from './format'

type Action = StepLabel['action']

const OF_MEMORY: Action[] = ['remember', 'forget', 'recall']
const MEMORY_FILE = /[\\/]memory[\\/]MEMORY\.md$/
/** What these open to was only looked at: a file, a page, another chat. */
const LOOKING: Action[] = ['read', 'search', 'fetch']

export const partsOf = (entries: Entry[]): Part[] => flatten(reduce(EMPTY_CHAT, withoutAsides(entries)).items, 0)

/** Leaves out what Tiller told the user alone, such as a shared link or the hits of `/history`. A report on work stays. */
function withoutAsides(entries: Entry[]): Entry[] {
  let hasWorked = false
  return entries.filter((entry, index) => {
    if (entry.type === 'user') return !isRemembering(entries[index + 1])
    if (entry.type === 'assistant' || entry.type === 'child') hasWorked = true
    if (entry.type === 'report') return hasWorked
    if (entry.type !== 'turn_end') return entry.type !== 'notice'
    const isOfWork = hasWorked
    hasWorked = false
    return isOfWork
  })
}

/** `/remember` is recorded as a message, and a call in the user's name. */
const isRemembering = (entry?: Entry): boolean =>
  entry?.type === 'assistant' && Boolean(entry.byUser) && entry.calls.some(({ label }) => label.action === 'remember')

function flatten(items: Item[], depth: number): Part[] {
  return items.flatMap((item): Part | Part[] => {
    switch (item.type) {
      case 'user': {
        const attached = item.attachments.map(({ label }) => label).join(', ') || undefined
        return { type: 'user', depth, text: item.text, attached }
      }
      case 'text':
        return { type: 'reply', depth, text: item.text }
      // It quotes the instructions, the memory and whatever was read.
      case 'reasoning':
        return []
      case 'notice':
        return { type: 'notice', depth, text: item.text }
      case 'checks':
        return { type: 'notice', depth, text: [CHECK_STATES[item.state], item.command].filter(Boolean).join(': ') }
      default:
        if (OF_MEMORY.includes(item.label.action)) return []
        return [stepOf(item, depth), ...flatten(item.child?.items ?? [], Math.min(depth + 1, DEEPEST))]
    }
  })
}

function stepOf(step: StepItem, depth: number): Step {
  const { label, status, view } = step
  const counts = view?.type === 'diff' ? [`+${view.added} −${view.removed}`] : []
  return {
    type: 'step',
    depth,
    verb: stepVerb(label, status),
    subject: label.subject,
    facts: [...counts, ...step.facts].join(' · '),
    failed: ['failed', 'error', 'denied'].includes(status),
    ...bodyOf(step),
  }
}

function bodyOf({ label, view, status }: StepItem): Pick<Step, 'diff' | 'output'> {
  switch (view?.type) {
    case 'diff':
      if (MEMORY_FILE.test(view.location.path)) return {}
      return isSecretPath(view.location.path) ? { output: REDACTED } : { diff: view.patch }
    case 'terminal':
      return { output: `$ ${view.command}\n${namesSecretFile(view.command) ? REDACTED : view.output}`.trimEnd() }
    case 'locations':
      return { output: view.locations.map((at) => (at.line ? `${at.label}:${at.line}` : at.label)).join('\n') }
    case 'text':
      return LOOKING.includes(label.action) && status === 'ok' ? {} : { output: view.text }
    default:
      return {}
  }
}
