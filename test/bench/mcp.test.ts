/** What MCP tools add to a request, and how well and how fast they are found. */
import { readFileSync } from 'node:fs'
import { encode } from 'gpt-tokenizer/encoding/o200k_base'
import { expect, test } from 'vitest'
import { Directory } from '../../src/features/mcp/directory'
import { fixture, playMcp, startHub } from '../support/mcp'
import { machine, median, ms, report, sum, whole } from './support/figures'

const everyTool = () => true

async function firstRequest(count) {
  const { requests } = await playMcp(count ? { work: fixture({ count }) } : {}, [])
  const tokens = encode(JSON.stringify([requests[0].tools, requests[0].messages])).length
  expect.soft(tokens).toBeLessThanOrEqual(count ? 3400 : 2200)
  return [`First request with ${whole(count)} MCP tools`, `${whole(tokens)} tokens`]
}

async function directoryOf(options) {
  const { hub } = await startHub({ servers: { work: fixture(options) } })
  return new Directory(hub.servers.map(({ tools }) => tools))
}

async function timed(work) {
  const start = performance.now()
  await work()
  return performance.now() - start
}

async function quality() {
  if (!process.env.TOOLE_JSON) return [['Quality on ToolE', 'not measured: set TOOLE_JSON']]
  const toole = JSON.parse(readFileSync(process.env.TOOLE_JSON, 'utf8'))
  const tools = Object.entries(toole.tools).map(([name, description]) => ({ name, description }))
  const directory = await directoryOf({ tools })
  const ranks = []
  for (const { query, tool } of toole.queries)
    ranks.push((await directory.search(query, 5, everyTool)).findIndex(({ ownName }) => ownName === tool))
  const hits = ranks.filter((rank) => rank >= 0)
  const ndcg = sum(hits.map((rank) => 1 / Math.log2(rank + 2))) / ranks.length
  expect.soft(directory.lists[0]).toHaveLength(tools.length)
  expect.soft(ndcg).toBeGreaterThanOrEqual(0.52)
  return [
    ['nDCG@5 on ToolE', ndcg.toFixed(3)],
    ['Recall@5 on ToolE', (hits.length / ranks.length).toFixed(3)],
  ]
}

/** The tools are much alike, so that many of them match each query. */
async function speed() {
  const directory = await directoryOf({ count: 2000 })
  const indexing = await timed(() => directory.search('ticket', 5, everyTool))
  const durations = []
  for (const { ownName } of directory.lists[0].filter((_, index) => index % 10 === 0))
    durations.push(await timed(() => directory.search(`${ownName.replaceAll('_', ' ')} for my team`, 5, everyTool)))
  return [
    ['Index 2,000 tools, at the first search', ms(indexing)],
    ['Search 2,000 tools, median', ms(median(durations))],
  ]
}

test('mcp', async () => {
  const sizes = [await firstRequest(0), await firstRequest(200), await firstRequest(2000)]
  report('mcp', [['Measure', 'Figure'], ...sizes, ...(await quality()), ...(await speed())], machine())
})
