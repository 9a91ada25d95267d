/** Tries the limits of docs/limits.md at their size and at one more. The slow ones are tested with their features. */
import { truncateSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { readText, writeText } from '../../src/core/files'
import { expand } from '../../src/core/shell/expansion'
import { parseUrl } from '../../src/features/web/address'
import { diskWorkspace } from '../../src/node/disk-workspace'
import { loadManaged } from '../../src/node/managed'
import { readJsonc } from '../../src/node/settings-file'
import { mergeRequest, rewriteRequest } from '../../src/vscode/assist/text/requests'
import { loadEnvironment } from '../../src/wiring/env-files'
import { call, play, startChat, until } from '../support/chat'
import { memoryPath, remember } from '../support/faults'
import { PNG, tempProject, writeFiles } from '../support/files'
import { fixture, startHub } from '../support/mcp'
import { create, orchestrate } from '../support/orchestrator'
import { newToken, serveShares, transcript } from '../support/share'
import { redirect, serve, startSite } from '../support/web'
import { META, withJob, workflowChat } from '../support/workflow'

const range = (count, make) => Array.from({ length: count }, (_, n) => make(n))
const x = (count) => 'x'.repeat(count)
const use = (name, args) => call('tool', { name, arguments: args })

/** What the model is told of the last of the calls. */
const told = async (step, files = {}, options = {}) => (await play(files, [step], options)).results().at(-1)
const read = (name, content) => told(call('read_file', { file_path: name }), { [name]: content })
const grep = (text) => told(call('grep', { pattern: 'x' }), { f: text })

function wideImage(width) {
  const image = Buffer.from(PNG)
  image.writeUInt32BE(width, 16)
  return image
}

function saveBeside(memory) {
  const project = tempProject()
  writeFiles('/', { [memoryPath(project)]: memory })
  return told(remember('New.'), {}, { project })
}

const systemPrompt = async (files) => (await play(files, [])).requests[0].messages[0].content

async function offered(files) {
  const { session } = await startChat({ files })
  return JSON.stringify(await session.offer())
}

async function script(body, files) {
  const chat = await workflowChat({}, { project: withJob(body, files) })
  return (await chat.run('/job')).error ?? ''
}

async function policyAtUrl(size) {
  const site = await startSite({ '/': serve('{ "version": 1 }'.padEnd(size)) })
  onTestFinished(site.close)
  const { home, path } = tempProject({ policy: JSON.stringify({ version: 1, url: site.url }) })
  return (await loadManaged(home, path('policy'))).owner
}

async function envWarnings(size) {
  const { env, root } = tempProject({ '.env': 'TILLER_MODEL=m\n#'.padEnd(size) })
  return (await loadEnvironment(env, root, async () => true)).warnings.join()
}

async function envFileProblem(size) {
  const project = tempProject({ vars: '#'.padEnd(size) })
  const { hub } = await startHub({ project, servers: { s: { ...fixture(), envFile: project.path('vars') } } })
  return hub.find('s').problem ?? ''
}

async function fetched(redirects, text) {
  const site = await startSite(Object.fromEntries([...redirects, serve(text)].map((page, n) => [`/${n}`, page])))
  onTestFinished(site.close)
  return told(use('web_fetch', { url: `${site.url}/0` }))
}

async function searched(length) {
  const site = await startSite({ '/search': serve('{ "results": [] }') })
  onTestFinished(site.close)
  return told(use('web_search', { query: x(length) }), {}, { settings: { searxngUrl: site.url } })
}

async function shared(count) {
  const parts = Array(count).fill({ type: 'reply', depth: 0, text: '' })
  return (await (await serveShares()).put(newToken(), transcript('', parts))).text()
}

const settings = (size) => readJsonc(tempProject({ f: '"" //'.padEnd(size) }).path('f'))
const source = (length) => ({ name: 'f', language: '', lines: [x(length)] })
const notes = (count) => ({
  calls: range(count, (n) => ({ name: 'memory', args: { action: 'save', scope: 'chat', text: `Note ${n}` } })),
})
const tasks = (count) => use('tasks', { set: range(count, (n) => ({ id: `T${n}`, title: 'Do' })) })
const skill = (header, size = 0) => ({ '.tiller/skills/s/SKILL.md': `---\n${header}\n---\nDo.`.padEnd(size) })
const nested = (depth) =>
  Object.fromEntries(
    range(depth, (n) => [`.tiller/workflows/w${n}.js`, `${META}${n + 1 < depth ? `await workflow('w${n + 1}')` : ''}`]),
  )

test.each([
  ['lines in a read', 2000, /Continue with offset 2001/, (n) => read('f', 'x\n'.repeat(n))],
  ['characters in a line', 2000, /cut from 2,001 characters/, (n) => read('f', x(n))],
  ['bytes in an image', 3.75e6, /3.76 MB.* limit of 3.75 MB/, (n) => read('f.png', Buffer.concat([PNG], n))],
  ['pixels on a side', 8000, /8001×1.* 8000 pixels/, (n) => read('f.png', wideImage(n))],
  ['matches listed', 200, /1 more in 1 file/, (n) => grep('x\n'.repeat(n))],
  ['matches', 19_999, /stopped early/, (n) => grep('x\n'.repeat(n))],
  ['bytes in a command', 128_000, /too long/, (n) => told(call('bash', { command: `: ${x(n - 2)}` }))],
  ['words of a range', 5000, /unknown/, async (n) => expand(`{1..${n}}`, '/')?.at(-1).text ?? 'unknown'],
  ['bytes of output', 24_000, /cut here/, (n) => told(call('bash', { command: 'cat f' }), { f: x(n) })],
  ['bytes of settings', 5e6, /f: It is 5.01 MB, over the limit of 5 MB/, settings],
  ['bytes of a policy at a URL', 1e6, /over 1 MB/, policyAtUrl],
  ['bytes of a .env', 1e6, /\.env was ignored.* limit of 1 MB/, envWarnings],
  ['bytes of an envFile', 1e6, /vars cannot be used.* limit of 1 MB/, envFileProblem],
  ['bytes of AGENTS.md', 32_000, /Read AGENTS.md for the rest/, (n) => systemPrompt({ 'AGENTS.md': x(n) })],
  ['bytes of a skill', 500_000, /501 KB, over the limit of 500 KB/, (n) => offered(skill('name: s', n))],
  ["characters in a skill's name", 64, /1 to 64 letters/, (n) => offered(skill(`name: ${x(n)}`))],
  ['bytes of a workflow', 500_000, /limit of 500 KB/, (n) => script(' '.repeat(n - META.length))],
  ['bytes of MEMORY.md', 2e6, /cannot be used.* limit of 2 MB/, (n) => saveBeside('- New.\n- '.padEnd(n, 'x'))],
  ['characters in a memory', 1000, /at most 1,000 characters/, (n) => told(remember(x(n)))],
  ['notes', 40, /at most 40 notes/, (n) => told(notes(n))],
  ['tasks', 200, /at most 200 tasks/, (n) => told(tasks(n))],
  ['characters in an address', 4000, /at most 4000/, async (n) => parseUrl('http://127.0.0.1/'.padEnd(n, 'x')).host],
  [
    'redirects',
    10,
    /more than 10 times/,
    (n) =>
      fetched(
        range(n, (at) => redirect(`/${at + 1}`)),
        'End',
      ),
  ],
  ['bytes in a download', 5e6, /larger than 5 MB/, (n) => fetched([], x(n))],
  ['characters in a query', 400, /1 to 400 characters/, searched],
  [
    'characters to rewrite',
    40_000,
    /At most 40,000/,
    async (n) => rewriteRequest(source(n), { start: 0, end: 1 }, '', []).text,
  ],
  ['characters to merge into', 100_000, /too long for the model/, async (n) => mergeRequest(source(n), ['y']).text],
  ['parts of a shared chat', 100_000, /over 100,000 parts/, shared],
  ['bytes that a workflow reads', 2e6, /limit of 2 MB/, (n) => script('await readFile("f")', { f: x(n) })],
  ['bytes that it saves', 2e6, /f.md is 2.01 MB/, (n) => script(`await save("f.md", "x".repeat(${n}))`)],
  ['nested workflows', 4, /at most 4 deep/, (n) => script('await workflow("w0")', nested(n - 1))],
])('%s: %d pass, and one more is met with %s', async (_, limit, cause, attempt) => {
  expect(await attempt(limit)).not.toMatch(cause)
  expect(await attempt(limit + 1).catch(({ message }) => message)).toMatch(cause)
})

test('a huge settings file is refused unread', async () => {
  const { path } = tempProject({ '.mcp.json': '' })
  truncateSync(path('.mcp.json'), 3e9)
  await expect(readJsonc(path('.mcp.json'))).rejects.toThrow(/3 GB, over the limit of 5 MB/)
})

test('memory does not grow past the size at which it could not be read', async () => {
  expect(await saveBeside(`- ${x(2e6 - 2)}`)).toMatch(/at its limit of 2 MB. Forget something first/)
})

test('nor does any other file', async () => {
  const { root, path, read } = tempProject({ f: 'old' })
  const workspace = diskWorkspace([root], undefined)
  const write = writeText(workspace, path('f'), await readText(workspace, path('f')), x(1e8 + 1))
  await expect(write).rejects.toThrow('101 MB, over the limit of 100 MB')
  expect(read('f')).toBe('old')
})

test('the 51st unmerged child is refused', async () => {
  const never = () => new Promise(() => undefined)
  const parts = { Manage: [create(...range(51, (n) => `Job${n}`)), never], Job: [never] }
  const chat = await orchestrate(parts, { project: tempProject(), settings: { maxChildren: 1 } })
  void chat.say('Manage')
  await until(() => expect(chat.results()).toHaveLength(51))
  expect(chat.results().slice(-2)).toEqual([expect.stringMatching(/^Started/), expect.stringMatching(/50 children/)])
})
