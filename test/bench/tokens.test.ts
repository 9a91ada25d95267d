/** What the same work costs in billed tokens. */
import { test } from 'vitest'
import { AGENTS } from './support/agents'
import { median, report, whole } from './support/figures'
import { Ledger } from './support/ledger'
import { WINDOW } from './support/player'
import { runAgent } from './support/run-agent'
import { SCENARIOS, scenario } from './work/scenarios'

const SEEDS = [1, 2, 3]
const TARGETS = { task: 87_000, quiet: 86_000, long: 900_000 }

async function measure(agent, name) {
  const [ledgers, steps] = [[], []]
  for (const seed of SEEDS) {
    const ledger = new Ledger()
    steps.push(...(await runAgent(scenario(name, seed), { agent, ledger })).steps)
    ledgers.push(ledger)
  }
  const bills = ledgers.map(({ billed }) => billed)
  const requests = ledgers.flatMap((ledger) => ledger.requests)
  const checked = steps.filter(({ evidence }) => evidence)
  const shown = checked.filter(({ evidence, result }) => evidence.every((text) => result.includes(text)))
  return [
    whole(median(bills)),
    `${whole(Math.min(...bills))}–${whole(Math.max(...bills))}`,
    whole(median(ledgers.map((ledger) => ledger.requests[0].tokens))),
    `${shown.length} of ${checked.length}`,
    `${requests.filter(({ tokens }) => tokens > WINDOW).length} of ${requests.length}`,
  ]
}

test('tokens', async () => {
  const rows = []
  for (const name of Object.keys(SCENARIOS)) {
    for (const [index, agent] of AGENTS.entries()) {
      rows.push([`\`${name}\`, ${agent.name}`, index ? '' : whole(TARGETS[name]), ...(await measure(agent, name))])
    }
  }
  const heading = ['Scenario', 'Target', 'Billed', 'Range', 'First request', 'Shown in full', 'Over the window']
  report('tokens', [heading, ...rows])
})
