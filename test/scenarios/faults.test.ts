import { execFile, execFileSync } from 'node:child_process'
import { appendFileSync, cpSync, linkSync, readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { SessionStore } from '../../src/node/session-store'
import { call, expectWellFormed, play, startChat } from '../support/chat'
import { filesOf, kill, memoryPath, remember, soak } from '../support/faults'
import { tempProject, writeFiles } from '../support/files'
import { MODEL, startMockModel } from '../support/mock-model'
import { gate } from '../support/team'

const edit = (file_path, new_string = 'new') => call('edit_file', { file_path, old_string: 'old', new_string })
const latest = ({ home, root }) => new SessionStore(home, [root]).list()[0].id

/** Runs a command line that ends in Tiller's arguments, against a model that plays the steps. */
async function run(project, [program, ...args], steps = []) {
  const mock = await startMockModel([...steps, 'Done.'])
  onTestFinished(mock.close)
  const env = { ...project.env, TILLER_MODEL: MODEL, TILLER_BASE_URL: mock.baseUrl }
  const ended = await new Promise((done) =>
    execFile(program, args, { cwd: project.root, env }, (error, stdout, stderr) =>
      done({ code: error?.code ?? 0, output: stdout + stderr }),
    ),
  )
  const told = mock.requests.at(-1)?.messages.flatMap(({ role, content }) => (role === 'tool' ? content : []))
  return { ...ended, told, requests: mock.requests }
}

test('after a kill at any moment the chat goes on, files are whole, and undo restores the project', async () => {
  expect(await kill(4, 7)).toHaveLength(4)
})

test('a long turn keeps little of each step in memory, and leaves no process', async () => {
  const { quarters } = await soak(200)
  // Over so few steps, most of it is code that is still being compiled. The benchmark has the tight bound.
  expect(quarters[3].bytes - quarters[1].bytes).toBeLessThan(3e6)
})

test('a file that the user changes after a crash is not taken for the work of the command that was running', async () => {
  const first = await play({ f: 'old\n' }, [call('bash', { command: 'echo agent > f' })])
  const log = join(first.log.folder, 'log.jsonl')
  const [upToTheCommand] = /.*"type":"changing"[^\n]*\n/s.exec(readFileSync(log, 'utf8'))
  writeFileSync(log, upToTheCommand.replace(/"at":\d+/, `"at":${Date.now() - 60_000}`))
  first.write({ f: 'mine\n' })
  const { session } = await startChat({ project: first.project, mock: first.mock, resume: first.session.id })
  expect(session.history()).toContainEqual(expect.objectContaining({ text: expect.stringMatching(/Undo may miss/) }))
  const { left } = await session.undo.rewind(session.undo.lastTurn(), 'files')
  expect([first.read('f'), left]).toEqual(['mine\n', [expect.objectContaining({ path: first.path('f') })]])
})

const DAMAGED = expect.stringMatching(/damaged line/)

test.each([
  ['nothing', () => '', []],
  ['zeros, as a power cut leaves', (log) => '\0'.repeat(log.length), [DAMAGED]],
  ['zeros at its end', (log) => log + '\0'.repeat(4096), ['Go.', 'Done.', DAMAGED]],
  ['a damaged header', (log) => `#${log}`, [DAMAGED, 'Go.', 'Done.']],
  ['a BOM and CRLF', (log) => `\ufeff${log.replaceAll('\n', '\r\n')}`, ['Go.', 'Done.']],
])('a chat whose log has %s is listed, keeps what can be read, and goes on', async (_, damage, kept) => {
  const { project, log, session } = await play({}, [])
  await session.close()
  const path = join(log.folder, 'log.jsonl')
  writeFileSync(path, damage(readFileSync(path, 'utf8')))
  const chat = await startChat({ project, resume: latest(project), mock: await startMockModel(['Back.']) })
  onTestFinished(chat.mock.close)
  await chat.say('Hello?')
  const stored = chat.store.open(session.id).read()
  expect(stored.flatMap(({ text }) => text ?? [])).toEqual([...kept, 'Hello?', 'Back.'])
})

test('the command line says that a chat which it resumes is damaged', async () => {
  const { project, log, session } = await play({}, [])
  await session.close()
  appendFileSync(join(log.folder, 'log.jsonl'), '{"type":\n')
  const { output } = await run(project, [process.execPath, resolve('dist/cli.js'), '-r', session.id, '-p', 'Go on.'])
  expect(output).toEqual(DAMAGED)
})

test('while one process runs a chat, another is refused with the cause, and stores nothing', async () => {
  const held = gate('Done.')
  const chat = await startChat({ script: [held] })
  const turn = chat.say('First.')
  await held.reached
  const other = await run(chat.project, [process.execPath, resolve('dist/cli.js'), '-r', chat.session.id, '-p', 'Me.'])
  expect(other).toMatchObject({ code: 1, output: expect.stringMatching(/running in another window/), requests: [] })
  held.open()
  await turn
  expect(chat.log.read().flatMap(({ text }) => text ?? [])).toEqual(['First.', 'Done.'])
})

// A limit on the size of files needs no privilege, and fails a write as a full disk does: after taking a part of it.
describe('a disk that takes no file over 200 KB', () => {
  const limited = (...args) => ['sh', '-c', 'ulimit -f 400; exec "$@"', 'sh', process.execPath, ...args]
  const TILLER = limited(resolve('dist/cli.js'), '-p', 'Go.', '--yes')
  const LARGE = `old\n${'line\n'.repeat(50_000)}`

  test('stops the turn when the log is full, and the chat goes on once there is room', async () => {
    const project = tempProject({ a: 'old', b: 'old' })
    const long = Array.from({ length: 40_000 }, (_, index) => index).join(' ')
    const { code, output } = await run(project, TILLER, [edit('a'), { ...edit('b'), text: long }])
    expect([code, output]).toEqual([1, expect.stringMatching(/could not be saved: EFBIG/)])
    expect(filesOf(project)).toEqual({ a: 'new', b: 'old' })
    const chat = await startChat({ project, resume: latest(project), mock: await startMockModel(['Back.']) })
    onTestFinished(chat.mock.close)
    expect((await chat.say()).outcome).toBe('done')
    expectWellFormed(chat.requests[0])
    await chat.session.undo.discard()
    expect(project.read('a')).toBe('old')
  })

  test('refuses an edit and a memory that undo cannot copy, and says what a command costs', async () => {
    const project = tempProject({ large: LARGE })
    const memory = `# Facts\n${'- A fact.\n'.repeat(25_000)}`
    writeFiles('/', { [memoryPath(project)]: memory })
    const steps = [edit('large'), remember('One more.'), call('bash', { command: 'touch x; seq 200000' })]
    const { code, output, told } = await run(project, TILLER, steps)
    const refused = expect.stringMatching(/Nothing was written.*undo: EFBIG/)
    expect(told).toEqual([refused, refused, expect.stringMatching(/200000.*Only the start.*EFBIG/s)])
    expect([code, output]).toEqual([0, expect.stringMatching(/cannot be undone: EFBIG/)])
    expect(filesOf(project)).toEqual({ large: LARGE, x: '' })
    expect(readFileSync(memoryPath(project), 'utf8')).toBe(memory)
  })

  test('leaves a file, a hard link and memory whole when the write itself fails', async () => {
    const nearlyFull = `old\n${'x'.repeat(204_790)}`
    const project = tempProject({ plain: nearlyFull, linked: nearlyFull })
    linkSync(project.path('linked'), join(project.base, 'link'))
    writeFiles('/', { [memoryPath(project)]: nearlyFull })
    const steps = [
      edit('plain', 'much longer than it was'),
      edit('linked', 'much longer than it was'),
      remember('More.'),
    ]
    // With room, the chat makes the copies that undo needs, so that next time only the project's disk is full.
    const first = await play({}, steps, { project })
    await first.session.undo.discard()
    writeFileSync(memoryPath(project), nearlyFull)
    writeFileSync(join(first.log.folder, 'log.jsonl'), '')
    const { told } = await run(project, [...TILLER, '--resume', first.session.id], steps)
    expect(told).toEqual(steps.map(() => expect.stringMatching(/^EFBIG/)))
    expect(filesOf(project)).toEqual({ plain: nearlyFull, linked: nearlyFull })
    expect(readFileSync(memoryPath(project), 'utf8')).toBe(nearlyFull)
  })
})

test('a read-only home is named before anything is sent or changed, and its chats can still be read', async () => {
  const { project, session, log } = await play({ a: 'old' }, [])
  const path = join(log.folder, 'log.jsonl')
  writeFileSync(path, readFileSync(path, 'utf8').replace(/.*turn_end.*\n/, ''))
  // Root may write anywhere, so it becomes another user, who needs a copy of the program that they can read.
  const dist = join(project.base, 'dist')
  cpSync('dist', dist, { recursive: true })
  writeFiles(dist, { 'drop-root.cjs': 'if (process.getuid() === 0) process.setuid(65534)' })
  const tiller = (...args) => [process.execPath, '-r', join(dist, 'drop-root.cjs'), join(dist, 'cli.js'), ...args]
  execFileSync('chmod', ['-R', 'a+rwX', project.base])
  execFileSync('chmod', ['-R', 'a-w', project.home])
  onTestFinished(() => void execFileSync('chmod', ['-R', 'u+w', project.home]))

  for (const resume of [[], ['--resume', session.id]]) {
    const { code, output, requests } = await run(project, tiller('-p', 'Go.', '--yes', ...resume), [edit('a')])
    expect(output).toMatch(/cannot be saved: EACCES.*home.*TILLER_HOME/)
    expect([code, requests, project.read('a')]).toEqual([1, [], 'old'])
  }
  expect(await run(project, tiller('sessions', 'Done'))).toMatchObject({
    code: 0,
    output: expect.stringContaining(session.id),
  })
})
