/** Every part of the sidebar, spread over a few screens. */

import type { SessionEvent } from '../../src/protocol/events'
import {
  ask,
  at,
  call,
  DIFF,
  DONE,
  HARNESSES,
  mayRun,
  onFile,
  PAUSED,
  PLAN,
  reply,
  START,
  step,
  TASKS,
  user,
} from './events'
import type { Sidebar, Theme } from './sidebar'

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

export const SCENES: Record<string, (sidebar: Sidebar, theme: Theme) => Promise<void>> = {
  'the first run': (sidebar, theme) =>
    sidebar.open(
      [],
      { model: undefined, localServers: [{ name: 'Ollama', baseUrl: 'http://localhost:11434/v1' }] },
      theme,
    ),

  async 'an empty demo chat with the command popup'(sidebar, theme) {
    await sidebar.open([], { demo: true, model: 'Demo', selection: 'cart.ts:3-9' }, theme)
    await sidebar.message.fill('/')
  },

  'an answer': (sidebar, theme) => sidebar.open([...WORK, reply(ANSWER, USAGE), DONE], {}, theme),

  async 'open steps'(sidebar, theme) {
    await sidebar.open(WORK, {}, theme)
    for (const name of [/^Reasoning/, /^Ran/, /^Explored/, /^Searched/, /^Edited/]) await sidebar.button(name).click()
  },

  async 'a running turn'(sidebar, theme) {
    await sidebar.open(
      [START, ...WORK, call('agent', { action: 'delegate', subject: 'Check every caller of total()' })],
      {},
      theme,
    )
    await sidebar.emit(
      { type: 'tool_start', callId: 'agent' },
      ...[
        user('Check every caller of total()'),
        ...step(onFile('read', 'src/checkout/payment/refund.ts')),
        call('test', { action: 'run', subject: 'npm test' }),
      ].map((entry) => ({ type: 'child', callId: 'agent', entry }) as const),
      { type: 'child_delta', callId: 'agent', delta: { type: 'tool_start', callId: 'test' } },
      { type: 'child_delta', callId: 'agent', delta: { type: 'output', callId: 'test', delta: OUTPUT } },
      { type: 'queued', prompt: { id: 'next', text: 'Then update the changelog and commit', steer: false } },
      mayRun('install', 'npm install --save-exact decimal.js && npm test'),
    )
    await sidebar.message.fill('Also check refunds')
  },

  async 'an error and a choice'(sidebar, theme) {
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
    await sidebar.open([...WORK, { type: 'turn_end', outcome: 'failed', problem }, choice], {}, theme)
  },

  async 'changes to review, after an undo'(sidebar, theme) {
    await sidebar.open(
      [...WORK, DONE, { type: 'rewind', id: 'r', conversation: false, files: [{ path: '/a' }] }],
      {},
      theme,
    )
    await sidebar.receive({ type: 'changes', files: CHANGES })
  },

  async 'the skill picker'(sidebar, theme) {
    const location = { path: '/skills/review/SKILL.md', label: '/review' }
    await sidebar.open([user('/review the cart', [{ label: '/review', kind: 'skill', location }]), DONE], {}, theme)
    await sidebar.setOffer()
    await sidebar.message.fill('/')
  },

  'a plan to approve': (sidebar, theme) =>
    sidebar.open([{ type: 'mode', name: 'plan' }, ...WORK, { type: 'work', work: { proposal: PLAN } }], {}, theme),

  'a task tree': (sidebar, theme) => sidebar.open([...WORK, ...COMPOSING], {}, theme),

  async 'tasks, changes and a question at once'(sidebar, theme) {
    await sidebar.open([START, ...WORK, ...COMPOSING, mayRun('test', 'npm test')], {}, theme)
    await sidebar.receive({ type: 'changes', files: CHANGES })
  },

  'the three badges': (sidebar, theme) =>
    sidebar.open(
      [
        ...WORK,
        reply('Fixed.'),
        { type: 'checks', state: 'unverified' },
        { type: 'checks', state: 'failing', command: 'npx vitest run test/checkout/discounts.test.ts' },
        { type: 'checks', state: 'passed', command: 'npm test' },
      ],
      {},
      theme,
    ),

  async 'the Handoff dialog'(sidebar, theme) {
    await sidebar.open([...WORK, ...PAUSED], {}, theme)
    await sidebar.setOffer({ harnesses: HARNESSES })
    await sidebar.receive({ type: 'changes', files: CHANGES })
  },

  async 'the brief of a handoff'(sidebar, theme) {
    await sidebar.open([...WORK, ...PAUSED], {}, theme)
    await sidebar.setOffer({ harnesses: HARNESSES })
    await sidebar.page.getByText('Edit the brief').click()
  },

  async 'the cost breakdown'(sidebar, theme) {
    await sidebar.open([...WORK, { type: 'turn_end', outcome: 'cancelled' }], {}, theme)
    await sidebar.button(/^Context and cost/).click()
  },
}
