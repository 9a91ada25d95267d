// A stdio MCP server that misbehaves on request. Its one argument is JSON:
// { count, tools, pageSize, pids: FILE for its own and a grandchild's pid, gate: FILE to wait for before answering,
//   restless: FILE to mark at each listing, after which it says that the list has changed, steps: progress for each call }
import { spawn } from 'node:child_process'
import { appendFileSync, existsSync, writeFileSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'

const { count = 0, tools: given, pageSize = 500, pids, gate, restless, steps = 0 } = JSON.parse(process.argv[2] ?? '{}')
const VERBS = ['list', 'get', 'create', 'update', 'delete', 'search', 'archive', 'export', 'assign', 'watch']
const NOUNS =
  'ticket reply board tag sprint build commit audit hook group user chart alarm outage page drive agenda call lead bill'.split(
    ' ',
  )

function generated(_, index) {
  const [verb, noun, lap] = [VERBS[index % 10], NOUNS[Math.floor(index / 10) % 20], Math.floor(index / 200)]
  const properties = { team: { type: 'string', description: `The team that the ${noun} belongs to.` } }
  return {
    name: `${verb}_${noun}${lap ? `_${lap}` : ''}`,
    description: `Lets you ${verb} any ${noun} of a team. The answer is JSON, with the most recent first.`,
    inputSchema: { type: 'object', properties, required: ['team'] },
  }
}

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }))
const text = (value) => ({ content: [{ type: 'text', text: String(value) }] })
const tool = (name) => ({ name, description: `The ${name} tool.`, inputSchema: { type: 'object' } })

const ACTIONS = {
  pid: () => text(process.pid),
  env: () => text(JSON.stringify(process.env)),
  result: (result) => result,
  huge: ({ size }) => text(`start${'x'.repeat(size)}end`),
  write({ path }) {
    writeFileSync(path, 'written')
    return text('Wrote it.')
  },
  add({ name }) {
    tools.push(tool(name))
    send({ method: 'notifications/tools/list_changed' })
    return text('Added.')
  },
  hang(_, { progressToken }) {
    send({ method: 'notifications/progress', params: { progressToken, progress: 1, total: 2, message: 'Halfway' } })
    return new Promise(() => undefined)
  },
  crash() {
    console.error('Error: out of cheese')
    process.exit(3)
  },
}
const tools = given ?? (count ? Array.from({ length: count }, generated) : Object.keys(ACTIONS).map(tool))

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: { listChanged: true } },
    serverInfo: { name: 'fixture', version: '1' },
  }),
  'tools/list'({ cursor = 0 }) {
    if (restless) {
      appendFileSync(restless, '.')
      for (let count = 0; count < 100; count++) send({ method: 'notifications/tools/list_changed' })
    }
    const end = Number(cursor) + pageSize
    return { tools: tools.slice(Number(cursor), end), nextCursor: end < tools.length ? String(end) : undefined }
  },
  'tools/call'({ name, arguments: args, _meta }) {
    for (let progress = 0; progress < steps; progress++)
      send({ method: 'notifications/progress', params: { progressToken: _meta.progressToken, progress } })
    return ACTIONS[name]?.(args, _meta) ?? text(`${name} got ${JSON.stringify(args)}`)
  },
  'notifications/cancelled': () => console.error('Cancelled.'),
}

if (pids) {
  // Neither ends by itself when its input closes.
  const grandchild = spawn('sleep', ['600'], { stdio: 'inherit' })
  appendFileSync(pids, `${process.pid}\n${grandchild.pid}\n`)
}
console.log('A banner that is not JSON.\n{"level":"info","msg":"JSON that is not a message"}')
while (gate && !existsSync(gate)) await sleep(10)
createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params = {} } = JSON.parse(line)
  const result = (await METHODS[method]?.(params)) ?? {}
  if (id !== undefined) send({ id, result })
})
