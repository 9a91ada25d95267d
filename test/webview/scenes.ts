/** Every part of the sidebar, spread over a few screens. */

import type { Entry, WorkflowRun } from '../../src/protocol/entries'
import type { SessionEvent } from '../../src/protocol/events'
import {
  ask,
  at,
  call,
  child,
  DIFF,
  DONE,
  HARNESSES,
  mayRun,
  onFile,
  PAUSED,
  PLAN,
  reply,
  START,
  spent,
  step,
  TASKS,
  user,
  within,
} from './events'
import type { Sidebar } from './sidebar'

const ANSWER = `## Fixed

The total ignored discounts. \`total()\` in \`src/cart.ts:12\` now subtracts them **before** tax, as [the spec](https://example.com/spec) asks.

\`\`\`ts
// Rounded once, at the end.
export function total(cart: Cart): number {
  return round(cart.net * 1.2, 'half-even')
}
\`\`\`

| Case | Before | After |
|---|--:|--:|
| 10% off | 100 | 90 |

- [x] Tests pass
- [ ] Changelog

> Refunds use the same function.`

const OUTPUT =
  '\x1b[32m✔\x1b[0m adds items\n\x1b[1;31m✖ applies a discount\x1b[0m\n  \x1b[33mexpected 90, got 100\x1b[0m'
const USAGE = { usage: { input: 48_200, cached: 41_000, output: 900, cost: 0.142 }, contextWindow: 200_000 }

const WORK = [
  user('The discount test fails. Can you fix it?', [{ label: 'cart.ts:11-13', location: at('src/cart.ts', 11) }]),
  reply('I’ll run the tests first.', { reasoning: 'The failure will show where to look.', ...USAGE }),
  ...step(
    { action: 'run', subject: 'npm test' },
    {
      outcome: 'failed',
      facts: ['failed', '2.1 s'],
      view: { type: 'terminal', command: 'npm test', output: OUTPUT, file: '/tmp/out' },
    },
  ),
  ...step(onFile('read', 'src/cart.ts')),
  ...step(
    { action: 'search', subject: 'discount' },
    {
      facts: ['1 match'],
      view: {
        type: 'locations',
        locations: [{ ...at('src/price.ts', 4), text: 'function discount(items) {' }],
        omitted: 0,
      },
    },
  ),
  ...step(onFile('edit', 'src/cart.ts'), { view: DIFF }),
]

const KINDS = ['modified', 'added', 'deleted'] as const
export const CHANGES = KINDS.map((kind) => ({ location: at(`src/checkout/${kind}.ts`), kind, added: 12, removed: 3 }))

export const COMPOSING: SessionEvent[] = [
  { type: 'mode', name: 'compose' },
  { type: 'work', work: { phase: 'implement', tasks: TASKS } },
]

const SERVERS = ['Ollama', 'LM Studio', 'llama.cpp', 'vLLM'].map((name, port) => ({
  name,
  baseUrl: `http://localhost:${port}`,
}))

const MEMORY = { path: '/home/ada/.tiller/projects/shop-3f9a1c/memory/MEMORY.md', label: 'project memory' }
const NOTE = {
  type: 'diff',
  location: MEMORY,
  patch: '@@ -2,1 +2,2 @@\n - Tests run with npm test.\n+- Prices are whole cents, rounded half to even.',
  added: 1,
  removed: 0,
} as const

const GOAL: SessionEvent = {
  type: 'work',
  work: {
    tasks: TASKS,
    goal: {
      condition: 'Every export in src/checkout has a doc comment',
      isCommand: false,
      round: 2,
      rounds: 12,
      verdict: 'refund() and giftCard() still have none.',
    },
  },
}

const BOARD: SessionEvent[] = [
  child('a', 'Move the checkout form to the new validation library', 'running'),
  { type: 'child_progress', id: 'a', step: 'Editing src/form.ts', files: ['a.ts', 'b.ts'] },
  spent('a', 0.42),
  ...(['done', 'failed', 'stuck', 'merged', 'cancelled', 'queued'] as const).flatMap((state) => [
    child(state, 'Round prices', state, { detail: state === 'done' ? 'All 14 tests pass.' : undefined }),
    spent(state),
  ]),
]

const RUN: WorkflowRun = {
  id: 'run',
  name: 'compose',
  args: '',
  state: 'running',
  phases: ['Design', 'Implement'],
  agents: { running: 1, done: 2, failed: 0 },
  spent: { tokens: 49_100, cost: 0.142 },
}

const agent = (id: string, subject: string, ...entries: Entry[]): Entry[] => [
  call(id, { action: 'delegate', subject }),
  ...within(
    id,
    user(`${subject}.\n\n${'Keep to the files of your task, and run the checks before you answer.\n'.repeat(8)}`),
    ...entries,
  ),
]
const finished = (callId: string): Entry => ({ type: 'result', callId, outcome: 'ok', text: '' })

const WORKFLOW: SessionEvent[] = [
  START,
  user('/compose Add a CSV export'),
  call('run', { action: 'run', subject: 'the compose workflow' }),
  { type: 'tool_start', callId: 'run' },
  ...within(
    'run',
    { type: 'phase', name: 'Design' },
    ...agent('design', 'Design the export', reply('Two tasks.', USAGE)),
    finished('design'),
    { type: 'phase', name: 'Implement' },
    ...agent('rows', 'Write the rows'),
    finished('rows'),
    ...agent('button', 'Add the button', ...step(onFile('edit', 'src/report.ts'), { view: DIFF })),
  ),
  { type: 'child_delta', callId: 'run', delta: { type: 'tool_start', callId: 'button' } },
  { type: 'workflow', run: RUN },
]

const MAY_FETCH = ask({
  id: 'web',
  kind: 'permission',
  label: { action: 'fetch', subject: 'https://docs.example.com/reference/number-format/rounding-modes' },
  reason: 'docs.example.com has not been allowed yet.',
  grants: [{ kind: 'web', pattern: 'docs.example.com' }],
})

/** As many cards as the dock ever holds. */
export async function showCrowd(sidebar: Sidebar): Promise<void> {
  const queued = { type: 'queued', prompt: { id: 'next', text: 'Then commit', steer: false } } as const
  await sidebar.show([...WORKFLOW, GOAL, ...BOARD, queued, mayRun('test', 'npm test')])
  await sidebar.receive({ type: 'changes', files: CHANGES })
}

const SCENES: Record<string, (sidebar: Sidebar) => Promise<void>> = {
  'the first run': (sidebar) => sidebar.show([], { model: undefined, localServers: SERVERS }),

  async 'an empty demo chat with the command popup'(sidebar) {
    await sidebar.show([], { demo: true, model: 'Demo', selection: 'cart.ts:3-9' })
    await sidebar.message.fill('/')
  },

  'an answer': (sidebar) => sidebar.show([...WORK, reply(ANSWER, USAGE), DONE]),

  async 'open steps'(sidebar) {
    await sidebar.show(WORK)
    for (const name of [/^Reasoning/, /^Ran/, /^Explored/, /^Searched/, /^Edited/]) await sidebar.button(name).click()
  },

  async 'a running turn'(sidebar) {
    await sidebar.show([
      START,
      ...WORK,
      call('agent', { action: 'delegate', subject: 'Check every caller of total()' }),
    ])
    await sidebar.emit(
      { type: 'tool_start', callId: 'agent' },
      ...within(
        'agent',
        user('Check every caller of total()'),
        ...step(onFile('read', 'src/checkout/payment/refund.ts')),
        call('test', { action: 'run', subject: 'npm test' }),
      ),
      { type: 'child_delta', callId: 'agent', delta: { type: 'tool_start', callId: 'test' } },
      { type: 'child_delta', callId: 'agent', delta: { type: 'output', callId: 'test', delta: OUTPUT } },
      { type: 'queued', prompt: { id: 'next', text: 'Then update the changelog and commit', steer: false } },
      mayRun('install', 'npm install --save-exact decimal.js && npm test'),
    )
    await sidebar.message.fill('Also check refunds')
  },

  async 'an error and a choice'(sidebar) {
    const problem = {
      message: 'The provider refused the API key (401).',
      fixes: ['connect' as const, 'retry' as const],
    }
    const choice = ask({
      id: 'q',
      kind: 'choice',
      text: 'How should totals round?',
      options: ['Half to even', 'Half up'],
    })
    await sidebar.show([...WORK, { type: 'turn_end', outcome: 'failed', problem }, choice])
  },

  async 'changes to review, after an undo'(sidebar) {
    await sidebar.show([...WORK, DONE, { type: 'rewind', id: 'r', conversation: false, files: [{ path: '/a' }] }])
    await sidebar.receive({ type: 'changes', files: CHANGES })
  },

  async 'the skill picker'(sidebar) {
    const location = { path: '/skills/review/SKILL.md', label: '/review' }
    await sidebar.show([user('/review the cart', [{ label: '/review', kind: 'skill', location }]), DONE])
    await sidebar.setOffer()
    await sidebar.message.fill('/')
  },

  'a plan to approve': (sidebar) =>
    sidebar.show([{ type: 'mode', name: 'plan' }, ...WORK, { type: 'work', work: { proposal: PLAN } }]),

  'a task tree': (sidebar) => sidebar.show([...WORK, ...COMPOSING]),

  async 'tasks, changes and a question at once'(sidebar) {
    await sidebar.show([START, ...WORK, ...COMPOSING, mayRun('test', 'npm test')])
    await sidebar.receive({ type: 'changes', files: CHANGES })
  },

  'the three badges': (sidebar) =>
    sidebar.show([
      ...WORK,
      reply('Fixed.'),
      { type: 'checks', state: 'unverified' },
      { type: 'checks', state: 'failing', command: 'npx vitest run test/checkout/discounts.test.ts' },
      { type: 'checks', state: 'passed', command: 'npm test' },
    ]),

  async 'the Handoff dialog'(sidebar) {
    await sidebar.show([...WORK, ...PAUSED])
    await sidebar.setOffer({ harnesses: HARNESSES })
    await sidebar.receive({ type: 'changes', files: CHANGES })
  },

  async 'the brief of a handoff'(sidebar) {
    await sidebar.show([...WORK, ...PAUSED])
    await sidebar.setOffer({ harnesses: HARNESSES })
    await sidebar.page.getByText('Edit the brief').click()
  },

  async 'memory steps and a suggestion'(sidebar) {
    const suggestion = {
      id: 'm',
      kind: 'memory',
      title: 'Update the project memory',
      diff: NOTE,
      before: '',
      after: '',
    } as const
    await sidebar.show([
      user('Remember how we round.'),
      ...step({ action: 'recall', subject: 'rounding' }, { facts: ['no notes'] }),
      ...step({ action: 'forget', subject: 'Prices are floats.' }),
      ...step({ action: 'remember', subject: 'Prices are whole cents, rounded half to even.' }, { view: NOTE }),
      reply('Noted.', USAGE),
      { type: 'suggestion', suggestion },
    ])
    const location = { ...MEMORY, label: MEMORY.path }
    await sidebar.receive({ type: 'changes', files: [{ location, kind: 'modified', added: 1, removed: 1 }] })
  },

  'a goal and a web question': (sidebar) => sidebar.show([START, ...WORK, GOAL, MAY_FETCH]),

  async 'the board'(sidebar) {
    await sidebar.show([user('Split this up'), reply('Seven have started.', USAGE), ...BOARD])
    await sidebar.page.locator('.child').first().hover()
  },

  'a running workflow': (sidebar) => sidebar.show(WORKFLOW),

  'a workflow’s report': (sidebar) =>
    sidebar.show([
      ...WORKFLOW,
      finished('run'),
      { type: 'report', text: '## CSV export\n\n- [x] Rows are quoted\n- [ ] The button is reachable by keyboard' },
      { type: 'workflow', run: { ...RUN, state: 'done', kept: ['csv-export-1a2b3c'] } },
      DONE,
    ]),

  'a crowded dock': showCrowd,

  async 'the cost breakdown'(sidebar) {
    await sidebar.show([...WORK, { type: 'turn_end', outcome: 'cancelled' }])
    await sidebar.button(/^Context and cost/).click()
  },
}

/** Shows each scene in turn, in one load of the page. */
export async function* eachScene(sidebar: Sidebar): AsyncGenerator<string> {
  await sidebar.open()
  for (const [name, show] of Object.entries(SCENES)) {
    await show(sidebar)
    yield name
    if (await sidebar.message.isVisible()) await sidebar.message.clear()
  }
}
