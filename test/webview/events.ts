/** Short ways to write the events of a chat. */
import type {
  AssistantEntry,
  Attachment,
  Child,
  ChildState,
  Entry,
  Proposal,
  Question,
  ResultEntry,
  StuckEntry,
  Task,
  UserEntry,
} from '../../src/protocol/entries'
import type { SessionEvent } from '../../src/protocol/events'
import type { HarnessInfo } from '../../src/protocol/offer'
import type { Location, StepLabel, View } from '../../src/protocol/steps'

export const START: SessionEvent = { type: 'turn_start' }
export const DONE: SessionEvent = { type: 'turn_end', outcome: 'done' }

export const at = (label: string, line?: number): Location => ({ path: `/project/${label}`, label, line })

export const onFile = (action: StepLabel['action'], path: string): StepLabel => ({
  action,
  subject: path,
  location: at(path),
})

export const user = (text: string, attachments?: Attachment[]): UserEntry => ({
  type: 'user',
  id: crypto.randomUUID(),
  text,
  attachments,
})

export const reply = (text: string, more: Partial<AssistantEntry> = {}): AssistantEntry => ({
  type: 'assistant',
  model: 'gpt-5.5',
  text,
  calls: [],
  ...more,
})

export const call = (id: string, label: StepLabel): AssistantEntry =>
  reply('', { calls: [{ id, name: 'tool', arguments: '{}', label }] })

/** A call and its result. */
export function step(label: StepLabel, result: Partial<ResultEntry> = {}): [AssistantEntry, ResultEntry] {
  const callId = crypto.randomUUID()
  return [call(callId, label), { type: 'result', callId, outcome: 'ok', text: '', ...result }]
}

export const ask = (question: Question): SessionEvent => ({ type: 'question', question })

export const mayRun = (id: string, command: string): SessionEvent =>
  ask({
    id,
    kind: 'permission',
    label: { action: 'run', subject: command.slice(0, 40) },
    reason: 'Commands need your approval.',
    view: { type: 'terminal', command, output: '' },
    grants: [{ kind: 'bash', pattern: 'npm test *' }],
  })

export const child = (id: string, title: string, state: ChildState, more: Partial<Child> = {}): SessionEvent => ({
  type: 'delegated',
  child: { id, title, state, mode: 'build', branch: `tiller/${id}`, root: `/trees/${id}`, files: ['a.ts'], ...more },
})

export const spent = (id: string, cost?: number): SessionEvent => ({
  type: 'spent',
  child: id,
  usage: { input: 12_000, cached: 0, output: 400, cost },
})

/** What the sub-agent of a call has done. */
export const within = (callId: string, ...entries: Entry[]): Entry[] =>
  entries.map((entry) => ({ type: 'child', callId, entry }))

export const conversation = (turns: number): SessionEvent[] =>
  Array.from({ length: turns }, (_, turn) => [
    user(`Question ${turn}.`),
    reply(`Answer ${turn}.\n\n- one\n- two`),
  ]).flat()

export const PLAN: Proposal = {
  noun: 'plan',
  title: 'Apply discounts before tax',
  path: '/chat/plan-1.md',
  hash: '',
  mode: 'plan',
}

export const TASKS: Task[] = [
  { id: 'T1', title: 'Model the discounts', status: 'done' },
  { id: 'T2', title: 'Apply them at checkout', status: 'doing', after: ['T1'] },
  { id: 'T2.1', title: 'Round once, at the end of the sum', status: 'doing' },
  { id: 'T2.2', title: 'Refunds', status: 'blocked', after: ['T1', 'T2.1'] },
  { id: 'T3', title: 'Gift cards', status: 'dropped' },
  { id: 'T4', title: 'Document it', status: 'open', after: ['T2'] },
]

export const DIFF: View = {
  type: 'diff',
  location: at('src/cart.ts'),
  patch: [
    '@@ -11,3 +11,5 @@',
    ' export function total(items: Item[]) {',
    '-  return sum(items)',
    '+  const gross = sum(items)',
    '+  // Discounts apply before tax.',
    '+  return gross - discount(items)',
    ' }',
  ].join('\n'),
  added: 3,
  removed: 1,
}

const FAILING = { label: { action: 'run', subject: 'npm test' }, outcome: 'failed' } as const

export const STUCK: StuckEntry = {
  type: 'stuck',
  pattern: 'noProgress',
  explanation: 'A check failed in the same way after each of 5 rounds of edits.',
  steps: [1, 2, 3, 4, 5].flatMap((round) => [
    { callId: `edit-${round}`, label: onFile('edit', 'src/cart.ts'), outcome: 'ok' },
    { callId: `run-${round}`, ...FAILING },
  ]),
  spent: { steps: 14, tokens: 182_400, cost: 0.31, ms: 94_000 },
  loopStart: 'edit-1',
  brief: '## Goal\n> Fix the discount.\n\nCheck: `npm test`',
}

export const PAUSED: SessionEvent[] = [STUCK, { type: 'turn_end', outcome: 'paused' }]

export const HARNESSES: HarnessInfo[] = Object.entries({ codex: 'Codex', 'claude-code': 'Claude Code' }).map(
  ([name, title]) => ({ name, title, description: title, origin: 'built-in', path: `/bin/${name}` }),
)
