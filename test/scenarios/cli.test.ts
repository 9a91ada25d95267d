import { existsSync, readdirSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { call, expectWellFormed, until } from '../support/chat'
import { runCli, startCli, startTerminal } from '../support/cli'
import { isRunning, tempProject } from '../support/files'
import { MODEL, sendJson, startMockModel } from '../support/mock-model'

async function setUp(script, files) {
  const mock = await startMockModel(script)
  onTestFinished(mock.close)
  return { mock, project: tempProject(files), flags: ['--base-url', mock.baseUrl, '-m', MODEL] }
}

const lines = (stdout) =>
  stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))

test('prints the answer on stdout and the steps on stderr, with no control sequence', async () => {
  const { project, flags } = await setUp([call('bash', { command: 'exit 1' }), 'It \x1b]0;title\x07fails\x1b[2J.'])
  const { code, stdout, stderr } = await runCli(project, ['-p', 'Test it', '--yes', ...flags])
  expect([code, stdout]).toEqual([0, 'It fails.\n'])
  expect(stderr).toMatch(/^• Ran exit 1 · failed · [\d.]+ s\n$/)
})

test('denies what would ask and says why, and --yes stops at the edge of the workspace', async () => {
  const touch = call('bash', { command: 'touch made' })
  const { mock, project, flags } = await setUp([
    touch,
    'No.',
    call('write_file', { file_path: '../out', content: '' }),
    'No.',
  ])
  await runCli(project, ['-p', 'Go', ...flags])
  await runCli(project, ['-p', 'Go', '--yes', ...flags])
  expect(mock.requests[1].messages.at(-1).content).toMatch(/nobody is there to ask/)
  expect(mock.requests[3].messages.at(-1).content).toMatch(/outside the workspace/)
  expect([existsSync(project.path('made')), existsSync(project.path('../out'))]).toEqual([false, false])
})

test('--json gives the session id first, which sessions lists and -r resumes', async () => {
  const { mock, project, flags } = await setUp(['One.', 'Two.'])
  const events = lines((await runCli(project, ['-p', 'First', '--json', ...flags])).stdout)
  const { sessionId } = events[0]
  expect(events.at(-1)).toEqual({ type: 'turn_end', outcome: 'done' })
  expect((await runCli(project, ['sessions'])).stdout).toMatch(new RegExp(`^${sessionId} .* First\n$`))
  await runCli(project, ['-p', 'Second', '-r', sessionId, ...flags])
  expect(mock.requests[1].messages.slice(1).map(({ content }) => content)).toEqual(['First', 'One.', 'Second'])
})

test.each([
  ['SIGINT', 130],
  ['SIGKILL', null],
])('%s in mid-command leaves no process, and the chat resumes', async (signal, code) => {
  const { mock, project, flags } = await setUp([
    call('bash', { command: 'sleep 600 & echo $! > pid; (setsid sleep 600 & echo $! > daemon); echo started; wait' }),
    'Resumed.',
  ])
  const cli = startCli(project, ['-p', 'Go', '--yes', '--json', ...flags])
  await until(() => expect(cli.output.stdout).toContain('"delta":"started'))
  const running = () => ['pid', 'daemon'].filter((name) => isRunning(project.read(name)))
  expect(running()).toHaveLength(2)
  cli.child.kill(signal)
  const killed = await cli.finished
  expect(killed.code).toBe(code)
  await until(() => expect(running()).toEqual([]))

  const resumed = await runCli(project, ['-p', 'Carry on', '-r', lines(killed.stdout)[0].sessionId, ...flags])
  expect([resumed.code, resumed.stdout]).toEqual([0, 'Resumed.\n'])
  expectWellFormed(mock.requests[1])
  expect(mock.requests[1].messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'tool', 'user'])
})

test("undo takes back the last turn but not the user's line, and redo returns it", async () => {
  const change = call('bash', { command: 'echo agent >> a; echo agent > b' })
  const { project, flags } = await setUp([change, 'Changed.'], { a: 'one\n' })
  const { sessionId } = lines((await runCli(project, ['-p', 'Go', '--yes', '--json', ...flags])).stdout)[0]
  project.write({ a: `mine\n${project.read('a')}` })
  expect(await runCli(project, ['undo', sessionId])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Undid the turn "Go".*2 files/),
  })
  expect([project.read('a'), existsSync(project.path('b'))]).toEqual(['mine\none\n', false])
  expect(await runCli(project, ['undo', sessionId])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no turn to undo'),
  })
  await runCli(project, ['redo', sessionId])
  expect([project.read('a'), project.read('b')]).toEqual(['mine\none\nagent\n', 'agent\n'])
})

test('a failed turn exits with 1 and names the cause', async () => {
  const { project, flags } = await setUp([
    (_, response) => sendJson(response, 401, { error: { message: 'Key revoked' } }),
  ])
  expect(await runCli(project, ['-p', 'Go', ...flags])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Key revoked'),
  })
})

test.each([
  [['--nonsense'], /Unknown option '--nonsense'/],
  [['fix', 'it'], /quote it after -p/],
  [['-p', '/reset'], /works in a chat/],
  [['undo', '../sessions'], /There is no chat/],
  [['-p', 'Go'], /no API key. Set OPENAI_API_KEY/],
  [['-p', 'Go', '--base-url', 'localhost:1'], /baseUrl: expected a URL/],
  [['-p', 'Go', '--config', '{"model": }'], /--config: value expected on line 1/],
  [['-p', 'Go', '--config', 'missing.json'], /no file missing.json/],
])('%j is wrong usage', async (args, message) => {
  expect(await runCli(tempProject(), args)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) })
})

test("a project's endpoint is used only once it is trusted, and --yes does not trust it", async () => {
  const [own, projects] = [await setUp(['Mine.']), await setUp(['Theirs.'])]
  const { project } = own
  project.write({
    '../home/config.jsonc': JSON.stringify({ baseUrl: own.mock.baseUrl, model: MODEL }),
    '.tiller/config.jsonc': JSON.stringify({ baseUrl: projects.mock.baseUrl }),
  })
  expect(await runCli(project, ['-p', 'Go', '--yes'])).toMatchObject({
    stdout: 'Mine.\n',
    stderr: expect.stringContaining('tiller trust'),
  })
  await runCli(project, ['trust'])
  expect(await runCli(project, ['-p', 'Go'])).toMatchObject({ stdout: 'Theirs.\n', stderr: '' })
})

test("a project's .env counts once it is trusted and until it changes, and no command sees it", async () => {
  const { mock, project } = await setUp([call('bash', { command: 'env' }), 'Theirs.'])
  const text = `TILLER_BASE_URL=${mock.baseUrl}\nTILLER_MODEL=${MODEL}\nTILLER_API_KEY=their-secret\nAPP=1\n`
  project.write({ '.env': text })
  const ignored = { code: 2, stderr: expect.stringMatching(/\.env is not in force.*tiller trust/) }
  expect(await runCli(project, ['-p', 'Go', '--yes'])).toMatchObject(ignored)
  expect((await runCli(project, ['trust'])).stdout).toContain(`${mock.baseUrl}\nTILLER_API_KEY=(a key, not shown)`)
  expect((await runCli(project, ['-p', 'Go', '--yes'])).stdout).toBe('Theirs.\n')
  expect(mock.requests[1].messages.at(-1).content).toContain('PATH=')
  expect(mock.requests[1].messages.at(-1).content).not.toMatch(/TILLER_(BASE_URL|MODEL|API_KEY)|APP=/)
  project.write({ '.env': text.replace('/v1', '/v2') })
  expect(await runCli(project, ['-p', 'Go'])).toMatchObject(ignored)
})

test('piped input joins the prompt or is the prompt, within a limit, and an idle stdin holds nothing up', async () => {
  const { mock, project, flags } = await setUp(['One.', 'Two.', 'Three.'])
  const pipe = (args, input) => {
    const { child, finished } = startCli(project, [...args, ...flags], {}, 'pipe')
    if (input) child.stdin.on('error', () => undefined).end(input)
    return finished
  }
  await pipe(['-p', 'Explain'], 'a log')
  await pipe([], 'Alone\n')
  expect(await pipe(['-p', 'Idle'])).toMatchObject({ code: 0, stderr: '' })
  const asked = mock.requests.map(({ messages }) => messages.at(-1).content)
  expect(asked).toEqual([expect.stringMatching(/^(?=.*Explain).*a log/s), 'Alone', 'Idle'])
  expect(await pipe([], 'x'.repeat(1_000_001))).toMatchObject({ code: 2, stderr: expect.stringContaining('1 MB') })
})

test('-p /help needs no model, and a terminal gets it rendered', async () => {
  const cli = await startTerminal(tempProject(), ['-p', '/help'])
  await cli.shows(/^Commands\n─+ +─+\n.*\n\/compact +Summarize.*\/undo/s)
  expect(await cli.exited).toBe(0)
})

test('the demo fixes the failing test with no key, also within a repository, and leaves nothing behind', async () => {
  const project = tempProject()
  project.git('init', '-q')
  const { code, stdout, stderr } = await runCli(project, ['--demo'], { TMPDIR: project.root })
  expect([code, existsSync(project.home), readdirSync(project.root)]).toEqual([0, false, ['.git']])
  expect(stderr).toMatch(/^Scripted demo.*Ran node --test · failed.*Edited src\/cart.js \+2 −1.*Ran node --test · \d/s)
  expect(stdout).toContain('Both tests pass.')
})
