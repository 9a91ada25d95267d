/** The examples that are programs or files, each given to what really reads it. */
import { once } from 'node:events'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { transform } from 'esbuild'
import { expect, onTestFinished } from 'vitest'
import manifest from '../../../package.json'
import { findServers } from '../../../src/features/mcp'
import { parse as parseMemory } from '../../../src/features/memory/document'
import { loadConfig } from '../../../src/node/config'
import { parseJsonc } from '../../../src/node/settings-file'
import { Transcript } from '../../../src/node/transcript'
import { startSession } from '../acp'
import { startChat } from '../chat'
import { tempProject, writeFiles } from '../files'
import { atMock, exec, linkTiller, runModule } from '../library'
import { startMockModel } from '../mock-model'
import { workflowChat } from '../workflow'

export async function library({ text, lang }) {
  const project = tempProject()
  linkTiller(project)
  const mock = await startMockModel(['No TODO is left.'])
  onTestFinished(mock.close)
  const { code } = await transform(atMock(text, mock), { loader: lang })
  expect(await runModule(project, code)).toMatchObject({ stdout: expect.stringMatching(/\w/), stderr: '' })
}

export async function workflow({ text }) {
  const files = { '.tiller/workflows/audit.js': text, 'src/a.js': '' }
  const chat = await workflowChat({ 'src/a.js': ['{"bugs":["It is empty."]}'] }, { files })
  expect(await chat.run('/audit')).toMatchObject({ outcome: 'done', report: expect.stringContaining('It is empty.') })
}

async function load(files) {
  const project = tempProject()
  writeFiles(project.home, files)
  const systemPolicy = join(project.home, 'policy.jsonc')
  const config = await loadConfig({ root: project.root, env: project.env, systemPolicy })
  const { definitions, problems } = await findServers(config, [project.root])
  expect([...config.warnings, ...problems, ...definitions.flatMap(({ problem }) => problem ?? [])]).toEqual([])
  return config
}

export const settings = ({ text }) => load({ 'config.jsonc': text.startsWith('{') ? text : `{${text}}` })

/** One that points to a URL is pointed to loopback, and loses its key, of which the docs show only the start. */
export async function policy({ text }) {
  const server = await startMockModel([], { routes: { '/v1/policy': { version: 1 } } })
  onTestFinished(server.close)
  const local = text.replace(/"url": ".*?"/, `"url": "${server.baseUrl}/policy"`).replace(/"\w+…"/, '""')
  expect((await load({ 'policy.jsonc': local })).managed).toBeDefined()
}

/** What the commands write is served as the page says, and must be accepted. */
export async function signing({ text }) {
  const project = tempProject({ 'tiller.jsonc': '{"version":1,"owner":"Signed"}' })
  const { stdout: publicKey } = await exec('sh', ['-ec', text], { cwd: project.root })
  const server = createServer(({ url }, response) => response.end(project.bytes(url)))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const url = `http://127.0.0.1:${server.address().port}/tiller.jsonc`
  const { managed } = await load({ 'policy.jsonc': JSON.stringify({ version: 1, url, publicKey }) })
  expect(managed.owner).toBe('Signed')
}

async function offerWith(files = {}) {
  const offer = await (await startChat({ files })).session.offer()
  expect(offer.skipped).toEqual([])
  return offer
}

export async function skill({ text }) {
  const { skills } = await offerWith({ '.tiller/skills/release-notes/SKILL.md': text })
  expect(skills).toContainEqual(expect.objectContaining({ name: 'release-notes', origin: 'project' }))
}

export async function mode({ text }) {
  const { modes } = await offerWith({ '.tiller/modes/example.md': text })
  expect(modes.map(({ name }) => name)).toContain('example')
}

export const memory = ({ text }) => expect(parseMemory(text)).toMatchObject([{ source: { chat: expect.any(String) } }])

export function sharedChat({ text }) {
  const chat = parseJsonc('The example', text)
  expect(Transcript.parse(chat)).toEqual(chat)
}

/** Pressing a key takes VS Code, where test/e2e/modes.spec.ts presses one of each of these two forms. */
export async function keybindings({ text }) {
  const { skills } = await offerWith()
  for (const { command, args } of parseJsonc('The example', `[${text}]`)) {
    expect(manifest.contributes.commands.map((each) => each.command)).toContain(command)
    expect(skills.map(({ name }) => name)).toContain(args.name ?? args)
  }
}

export async function zed({ text }) {
  const [{ command, args, env }] = Object.values(JSON.parse(text).agent_servers)
  const acp = await startSession({ command: [manifest.bin[command], ...args], env, script: ['Hello.'] })
  expect([await acp.prompt('Hi'), acp.said()]).toEqual(['end_turn', 'Hello.'])
}
