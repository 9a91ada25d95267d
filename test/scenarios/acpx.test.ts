/** `acpx` is a client that others wrote. */
import { execFile, execFileSync } from 'node:child_process'
import { join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { ensureCodeServer } from '../../scripts/programs.mjs'
import { KEY } from '../support/acp'
import { until } from '../support/chat'
import { isRunning, tempProject, writeFiles } from '../support/files'
import { call, MODEL, startMockModel } from '../support/mock-model'
import { gate, transcript } from '../support/team'

/** It needs Node 22, which code-server brings. */
function newerNode() {
  if (Number.parseInt(process.versions.node, 10) >= 22) return process.execPath
  const [node, entry] = ensureCodeServer()
  if (!entry) throw new Error('acpx needs Node 22. Run the tests with it, or install micromamba.')
  return node
}

/** Ends the process of acpx's that keeps the agent between prompts, and waits until both have gone. */
async function quit(title) {
  const processes = execFileSync('ps', ['-eo', 'pid=,ppid=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
  const agents = processes.filter(([, , name]) => name === title)
  const isOwner = ([pid, , ...args]) => args.join(' ').includes('acpx') && agents.some(([, parent]) => parent === pid)
  const owners = processes.filter(isOwner)
  for (const [pid] of owners) process.kill(Number(pid))
  await until(() => expect([...agents, ...owners].filter(([pid]) => isRunning(pid))).toEqual([]))
}

test('acpx drives an edit, a permission request and a cancel, and reloads the session', async () => {
  const project = tempProject({ 'a.txt': 'one\r\n' })
  writeFiles(project.home, { 'config.jsonc': '{ "permissionLevel": "askBeforeEdits" }' })
  const held = gate('Never.')
  const edit = call('edit_file', { file_path: 'a.txt', old_string: 'one', new_string: 'two' })
  const mock = await startMockModel([edit, call('bash', { command: 'cat a.txt' }), 'Edited it.', held])
  onTestFinished(mock.close)

  const env = { ...project.env, TILLER_BASE_URL: mock.baseUrl, TILLER_MODEL: MODEL, TILLER_API_KEY: KEY }
  // The title marks the agent's process as this test's.
  const title = `${project.base.slice(-6)}-acp`
  const agent = `"${process.execPath}" --title=${title} "${resolve('dist/cli.js')}" acp`
  const flags = ['--agent', agent, '--approve-all', '--format', 'json', '--ttl', '30']
  const [node, cli] = [newerNode(), resolve('node_modules/acpx/dist/cli.js')]
  async function acpx(...args) {
    const { stdout } = await promisify(execFile)(node, [cli, ...flags, ...args], {
      cwd: project.root,
      env,
    })
    return stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
  }
  const methods = (messages) => messages.map(({ method }) => method)
  const stopReason = (messages) => messages.findLast(({ result }) => result?.stopReason).result.stopReason
  onTestFinished(() => quit(title))

  await acpx('sessions', 'new')
  const first = await acpx('prompt', 'Change it')
  expect(methods(first)).toEqual(
    expect.arrayContaining(['session/request_permission', 'fs/write_text_file', 'terminal/create']),
  )
  const diff = { type: 'diff', path: join(project.root, 'a.txt'), oldText: 'one\r\n', newText: 'two\r\n' }
  expect(first.flatMap(({ params }) => params?.update?.content ?? [])).toContainEqual(diff)
  expect([stopReason(first), project.read('a.txt')]).toEqual(['end_turn', 'two\r\n'])

  await quit(title)
  const running = acpx('prompt', 'Take your time')
  expect(transcript(await Promise.race([held.reached, running]))).toMatch(/Change it.*two.*Edited it.*Take your time/s)
  await acpx('cancel')
  const second = await running
  expect(methods(second).filter((method) => /^session\/(new|load|resume)$/.test(method))).toEqual(['session/resume'])
  expect(stopReason(second)).toBe('cancelled')
}, 60_000)
