import { spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { resolve } from 'node:path'
import { buffer, text } from 'node:stream/consumers'
import { describe, expect, onTestFinished, test } from 'vitest'
import { launchWith } from '../../src/node/launch'
import { launchHere } from '../../src/node/launch/child'
import { throughLauncher } from '../../src/node/launch/through-launcher'
import { call, play } from '../support/chat'
import { isRunning } from '../support/files'

const LAUNCHER = resolve('dist/launcher.js')
const sh = (script, options = {}) => ({ file: '/bin/sh', args: ['-c', script], env: process.env, ...options })
const firstLine = async ({ stdout }) => String((await once(stdout, 'data'))[0]).trim()

describe.each([
  ['directly', launchHere],
  ['through the launcher', throughLauncher(LAUNCHER)],
])('a program started %s', (_, launch) => {
  test('gets its folder, variables and input, and gives both streams and its exit code', async () => {
    const options = { cwd: '/usr', env: { PATH: process.env.PATH, WORD: "it's $HOME" }, input: 'héllo' }
    const child = await launch(sh('pwd; echo "$WORD"; cat >&2; exit 3', options))
    const results = await Promise.all([text(child.stdout), text(child.stderr), child.exited])
    expect(results).toEqual(["/usr\nit's $HOME\n", 'héllo', 3])
  })

  test('keeps its bytes apart from those of others that run at once', async () => {
    const inputs = ['a', 'b', 'c'].map((seed) => createHash('sha256').update(seed).digest('hex').repeat(20_000))
    const outputs = inputs.map(async (input) => String(await buffer((await launch(sh('cat', { input }))).stdout)))
    expect((await Promise.all(outputs)).map((output, index) => output === inputs[index])).toEqual([true, true, true])
  })

  test('can lead its own group, and be stopped', async () => {
    const child = await launch(sh('echo $$; exec sleep 60', { detached: true }))
    expect(Number(await firstLine(child))).toBe(child.pid)
    expect(process.kill(-child.pid, 0)).toBe(true)
    child.stop()
    expect(await child.exited).toBe(143)
  })

  test('fails by name if it is not there', async () => {
    await expect(launch({ file: 'no-such-program', args: [], env: {} })).rejects.toMatchObject({
      code: 'ENOENT',
      message: expect.stringContaining('no-such-program'),
    })
  })
})

test('a launcher that is killed fails what it was running, and is replaced', async () => {
  const launch = throughLauncher(LAUNCHER)
  const child = await launch(sh('echo $PPID; exec sleep 60'))
  process.kill(Number(await firstLine(child)), 'SIGKILL')
  await expect(child.exited).rejects.toThrow("Tiller's launcher has stopped.")
  process.kill(child.pid)
  expect(await text((await launch(sh('echo again'))).stdout)).toBe('again\n')
})

test('commands do not run on unheard when the launcher is killed, and the model is told why', async () => {
  const launch = throughLauncher(LAUNCHER)
  launchWith(launch)
  onTestFinished(() => launchWith(launchHere))
  const launcher = await firstLine(await launch(sh('echo $PPID')))
  const chat = await play({}, [
    call('bash', { command: 'echo $$ > job; sleep 60', background: true }),
    call('bash', { command: `echo $$ > pid; until [ -s job ]; do sleep 0.01; done; kill -9 ${launcher}; sleep 60` }),
    call('tool', { name: 'job', arguments: { id: 1, wait: 60 } }),
    call('tool', { name: 'job', arguments: { id: 1 } }),
  ])
  expect(chat.results().slice(1)).toEqual(Array(3).fill(expect.stringContaining("Tiller's launcher has stopped.")))
  expect(['pid', 'job'].filter((name) => isRunning(chat.read(name)))).toEqual([])
})

test('a command is ended even if the launcher dies before it has said that it started', async () => {
  launchWith(async (program) => {
    const child = await launchHere(program)
    // The others are undo's listings.
    if (!program.detached) return child
    await firstLine(child)
    throw new Error('The launcher has gone.')
  })
  onTestFinished(() => launchWith(launchHere))
  const chat = await play({}, [call('bash', { command: 'echo $$ > pid; echo started; sleep 60' })])
  expect([chat.results()[0], isRunning(chat.read('pid'))]).toEqual([expect.stringContaining('has gone'), false])
})

test('the launcher and its programs end when the process that started it is killed', async () => {
  const order = JSON.stringify({ id: 1, type: 'start', program: sh('echo $$ $PPID; exec sleep 60') })
  const script = `const launcher = child_process.fork(${JSON.stringify(LAUNCHER)}, { execArgv: [], serialization: 'advanced' })
    launcher.on('message', ({ bytes }) => bytes && process.stdout.write(bytes)).send(${order})`
  const host = spawn(process.execPath, ['-e', script])
  const pids = (await firstLine(host)).split(' ')
  expect(pids.map(isRunning)).toEqual([true, true])
  host.kill('SIGKILL')
  await expect.poll(() => pids.map(isRunning), { timeout: 20_000 }).toEqual([false, false])
})
