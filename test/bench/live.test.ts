/** What an agent's requests cost a real model on the CPU. They are recorded from a script, then sent to llama.cpp. */
import { expect, onTestFinished, test } from 'vitest'
import { startLlamaCpp } from '../live/servers'
import { LIVE_AGENTS } from './support/agents'
import { machine, ms, report, whole } from './support/figures'
import { runAgent } from './support/run-agent'
import { chores, rounds } from './work/chores'

const STEPS = 10
const SHORT_FILES = ['a', 'b', 'c'].map((name) => ({
  path: `src/${name}.js`,
  text: Array.from({ length: 15 }, (_, n) => `export const ${name}${n} = ${n * 7}\n`).join(''),
}))

async function requestsOf(agent) {
  const requests = []
  await runAgent(chores(rounds(STEPS - 1), SHORT_FILES), { agent, ledger: { add: (body) => void requests.push(body) } })
  expect(requests).toHaveLength(STEPS)
  return requests
}

async function firstToken({ baseUrl }, { messages, tools }) {
  const body = JSON.stringify({ messages, tools, max_tokens: 1 })
  const start = performance.now()
  const reply = await (await fetch(`${baseUrl}/chat/completions`, { method: 'POST', body })).json()
  if (reply.error?.type === 'exceed_context_size_error') return `refused: ${whole(reply.error.n_prompt_tokens)} tokens`
  expect(reply.error).toBeUndefined()
  const { prompt_tokens: tokens, prompt_tokens_details: details } = reply.usage
  return `${ms(performance.now() - start)}; ${whole(details.cached_tokens)} of ${whole(tokens)} cached`
}

test('time to the first token', { timeout: 1_800_000 }, async () => {
  const rows = []
  for (const agent of LIVE_AGENTS) {
    const requests = await requestsOf(agent)
    const server = await startLlamaCpp({ contextWindow: 8192 })
    onTestFinished(server.stop)
    const cells = []
    for (const request of requests) cells.push(await firstToken(server, request))
    await server.stop()
    rows.push([agent.name, cells[0], cells.at(-1)])
  }
  report('live', [['', 'First step', 'Tenth step'], ...rows], machine())
})
