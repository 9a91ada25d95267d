/** Plays a piece of work to an agent through the mock model, and checks that it was done. */
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Step, Work } from '../work/work'
import { median } from './figures'
import type { Ledger } from './ledger'

export const WINDOW = 128_000
const SUMMARY = 'Adjusting invoice limits and running the tests.'

/** How an agent spells each kind of step, as a tool's name and arguments. */
export const TILLER_CALLS = {
  read: ({ path }) => ['read_file', { file_path: path }],
  edit: ({ path, oldText, newText }) => ['edit_file', { file_path: path, old_string: oldText, new_string: newText }],
  grep: ({ pattern, path }) => ['grep', { pattern, path }],
  command: ({ command }) => ['bash', { command }],
}

export interface Played extends Step {
  /** What the model was told. */
  result?: string
  /** From the end of the reply to the request with its result. */
  ms?: number
}

export interface PlayOptions {
  calls?: typeof TILLER_CALLS
  thinkMs?: number
  ledger?: Ledger
}

const asksForSummary = ({ tools, messages }) =>
  !tools?.length || (messages.at(-1).role === 'user' && /<compaction-request>/.test(messages.at(-1).content))

export function play(mock, work: Work, root: string, { calls = TILLER_CALLS, thinkMs, ledger }: PlayOptions = {}) {
  const steps: Played[] = work.steps.map((step) => ({ ...step }))
  /** By `Date.now`, which other processes share. */
  const clock = { firstRequest: 0, answer: 0 }
  let next = 0
  let repliedAt = 0

  function advance({ messages }, response) {
    clock.firstRequest ||= Date.now()
    const last = steps[next - 1]
    if (last) {
      last.ms = performance.now() - repliedAt
      last.result = messages.findLast(({ role }) => role === 'tool')?.content ?? ''
    }
    const step = steps[next++]
    response.once('prefinish', () => {
      repliedAt = performance.now()
      if (!step) clock.answer = Date.now()
    })
    if (!step) return { text: work.answer }
    const [name, args] = calls[step.kind]({ ...step, path: step.path && join(root, step.path) })
    return { calls: [{ name, args }] }
  }

  async function respond(body, response) {
    const reply = asksForSummary(body) ? { text: SUMMARY } : advance(body, response)
    // Thousands of requests would otherwise fill the memory of the process that does the timing.
    mock.requests.length = 0
    if (next <= steps.length) mock.script.push(respond)
    if (thinkMs) await sleep(thinkMs)
    return ledger ? { ...reply, usage: ledger.add(body) } : reply
  }
  mock.script.push(respond)

  /** So that an agent which fails cannot look cheap or quick. */
  function verify() {
    assert.ok(clock.answer, `The agent stopped after ${next} of ${steps.length} steps.`)
    for (const [path, text] of Object.entries(work.expected)) assert.equal(readFileSync(join(root, path), 'utf8'), text)
    const isBlind = ({ evidence = [], result }) =>
      evidence.length > 0 && !evidence.some((text) => result.includes(text))
    assert.deepEqual(steps.filter(isBlind), [])
  }

  return { steps, clock, verify }
}

export const medianStep = (steps: Played[], kind?: Step['kind']) =>
  median(steps.filter((step) => !kind || step.kind === kind).map((step) => step.ms))
