import { existsSync, readFileSync, symlinkSync } from 'node:fs'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { LIMITS } from '../../src/features/workflows/sandbox/messages'
import { call, until } from '../support/chat'
import { runCli, startCli } from '../support/cli'
import { isRunning, writeFiles } from '../support/files'
import { MODEL, sendJson, startMockModel } from '../support/mock-model'
import { gate, team, transcript } from '../support/team'
import { META, withJob, workflowChat } from '../support/workflow'

const job = (body, parts = {}, { files, git, ...options } = {}) => {
  const project = withJob(body, files)
  if (git) project.commit()
  return workflowChat(parts, { project, ...options })
}
const write = (file_path, content) => call('write_file', { file_path, content })
const refusing = (status) => (_, response) => void sendJson(response, status, { error: { message: 'No.' } })

test('a script drives agents through phases, and its result is the report, which the model then knows', async () => {
  const chat = await job(
    `phase('Ask')
    const schema = { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] }
    const counts = await pipeline(args.words, (word) => agent('Count ' + word, { schema, tools: [] }), ({ n }) => n * 2)
    phase('Write')
    log('Counted', counts)
    const [said] = await parallel([() => agent('Scribe', { label: 'The scribe', model: 'other' })])
    return counts.map(String).join() + ' ' + said`,
    {
      'Count one': ['```json\n{"n": 1}\n```'],
      'Count two': ['{"n": "two"}', '{"n": 2}'],
      'Count bad': ['No.', 'No!', 'Never.'],
      Scribe: [write('out.txt', 'x'), 'Written.'],
      '/job': ['It said 2,4.'],
    },
  )
  expect(await chat.run('/job {"words": ["one", "two", "bad",]}')).toEqual({
    outcome: 'done',
    report: '2,4,null Written.',
  })
  expect(chat.asked['Count one'][0].tools).toBeUndefined()
  expect(transcript(chat.asked['Count two'][1])).toContain('#/n')
  expect(chat.asked.Scribe[0].model).toBe('other')
  const { workflow, meter, items } = chat.view()
  expect(workflow).toMatchObject({
    state: 'done',
    phases: ['Ask', 'Write'],
    agents: { running: 0, done: 3, failed: 1 },
  })
  expect(meter.output).toBe(80)
  expect(items[1].child.items.slice(-2)).toMatchObject([
    { text: 'Counted [2,4,null]' },
    { label: { subject: 'The scribe' }, status: 'ok' },
  ])
  expect(chat.session.undo.paths()).toEqual([chat.path('out.txt')])
  await chat.say('What did it say?')
  expect(transcript(chat.asked['/job'][0])).toContain('2,4,null Written.')
})

test("the project's script overrides the user's and the built-in, as people save it; a broken one says why", async () => {
  const chat = await job('return 1')
  writeFiles(chat.home, {
    'workflows/compose.js': `${META}return 'mine'`,
    'workflows/Own Name.JS': `${META}return { a: args }`,
  })
  expect((await chat.run('/compose')).report).toBe('mine')
  chat.write({
    '.tiller/workflows/compose.js': `\ufeff// Ours\r\n${META}return \`a\r\nb\``,
    '.tiller/workflows/job.js': 'return 1',
  })
  expect((await chat.run('/Compose')).report).toBe('a\nb')
  expect((await chat.run('/own-name some words')).report).toContain('"a": "some words"')
  expect((await chat.run('/job')).error).toContain('export const meta')
  expect((await chat.run('/compose {oops')).error).toContain('The arguments')
  const { workflows, skipped } = await chat.session.offer()
  expect(workflows).toContainEqual(
    expect.objectContaining({ name: 'compose', origin: 'project', description: 'Does a job' }),
  )
  expect(skipped).toHaveLength(1)
})

describe('a script that goes wrong', () => {
  test.each([
    ['\nconst a = ;', /job\.js:3: SyntaxError/],
    ['await exists("a")\nnull.x', /job\.js:3: TypeError/],
    ['\n\nawait agent("Hi", { tool: [] })', /job\.js:4: Argument 2 .*: tool\.$/],
    ['await agent("Hi", { mode: "nope" })', /job\.js:2: There is no role "nope"/],
    ['await readFile("../secret")', /outside the folder/],
    ['await workflow("job")', /run each other/],
    ['await requires("git")', /not in git/],
    ['await new Promise(() => {})', /nothing can settle/],
    ['const f = () => f()\nf()', /job\.js:2: .*stack overflow/],
    ['const all = []\nfor (;;) all.push("x".repeat(1e6) + all.length)', /job\.js(:3)?: It needed more than 68 MB/],
    ['const all = []\nfor (;;) all.push({ a: [all.length] })', /It needed more than/],
    ['for (;;) phase("Again")', /over 20000 calls/],
    ['const s = "x".repeat(1e6)\nfor (;;) exists(s)', /sent over 16 MB/],
    ['const s = "x".repeat(1e6)\nfor (;;) log(s)', /endless loop/],
    ['return "x".repeat(17e6)', /sent over 16 MB/],
  ])('%j names the cause', async (body, cause) => {
    const chat = await job(body)
    expect(await chat.run('/job')).toMatchObject({ outcome: 'failed', error: expect.stringMatching(cause) })
    expect(chat.view().workflow.state).toBe('failed')
  })

  test('an endless loop is stopped, although it catches errors, and this thread goes on meanwhile', async () => {
    const limit = vi.spyOn(LIMITS, 'stretchMs', 'get').mockReturnValue(1000)
    onTestFinished(() => limit.mockRestore())
    const chat = await job('let n = 0\nfor (;;) try { while (n >= 0) n = Math.abs(n) } catch {}')
    const delays = monitorEventLoopDelay({ resolution: 10 })
    delays.enable()
    expect((await chat.run('/job')).error).toMatch(/job\.js(:3)?: .*endless loop/)
    delays.disable()
    // A thread that was held up could not have woken at all.
    expect(delays.count).toBeGreaterThan(20)
  })
})

test('a script has nothing of the host, and its files and commands obey the rules', async () => {
  const chat = await job(
    `const tried = async (work) => work().then(() => 'ran', (error) => error.message)
    await writeFile('made/a.txt', 'A')
    return {
      globals: [typeof require, typeof process, typeof fetch, typeof setTimeout, typeof Date].join(),
      files: [await glob('**/*.txt'), await readFile('made/a.txt'), await readFile('none'), await exists('made')],
      refused: await parallel([() => readFile('.env'), () => readFile('link/x'), () => writeFile('docs/a', ''), () => exec('node -e 1'), () => import('fs')].map((work) => () => tried(work))),
      command: await exec('echo hi && false'),
    }`,
    {},
    { files: { '.env': 'A=1' }, unattended: true, settings: { permission: { edit: { 'docs/**': 'deny' } } } },
  )
  symlinkSync(chat.base, chat.path('link'))
  expect(JSON.parse((await chat.run('/job')).report.replace(/~+(json)?/g, ''))).toEqual({
    globals: Array(5).fill('undefined').join(),
    files: [['made/a.txt'], 'A', null, true],
    refused: [/may hold secrets/, /outside/, /forbids/, /nobody is there/, /could not load/].map((text) =>
      expect.stringMatching(text),
    ),
    command: { ok: false, code: 1, output: 'hi\n' },
  })
})

test('a command is asked about once in a run, and an agent cannot exceed its mode or the chat', async () => {
  const chat = await job(
    `for (const _ of [1, 2]) await exec('node -e 1')
    await agent('Planner', { mode: 'plan' })
    return (await exec('sleep 30', { timeout: 0.05 })).code`,
    { Planner: [write('a.txt', 'x'), 'Done.'] },
  )
  expect((await chat.run('/job')).outcome).toBe('done')
  expect(chat.of('question').filter(({ question }) => question.label.subject === 'node -e 1')).toHaveLength(1)
  expect(existsSync(chat.path('a.txt'))).toBe(false)
  chat.session.send({ type: 'configure', mode: 'plan' })
  expect((await chat.run('/job')).error).toContain('Plan mode only reads')
})

test('agents work apart in worktrees; what is merged arrives, and what is not is kept for the user', async () => {
  const chat = await job(
    `const [one, two] = [worktree('one'), worktree('two')]
    await parallel([() => agent('First', { worktree: one }), () => agent('Second', { worktree: 'two' }), () => agent('Idle', { worktree: true })])
    const before = await exists('one.txt')
    return JSON.stringify([before, (await two.changes()).map(({ path }) => path), await one.merge('One')])`,
    { First: [write('one.txt', '1'), 'Done.'], Second: [write('two.txt', '2'), 'Done.'], Idle: ['Done.'] },
    { git: true },
  )
  const { report } = await chat.run('/job')
  expect(report).toContain('[false,["two.txt"],{"merged":true,"files":["one.txt"]}]')
  expect(chat.git('branch', '--list', 'tiller/*')).toMatch(/^. tiller\/job-two-\w+\n$/)
  expect(chat.session.undo.paths()).toEqual([chat.path('one.txt')])
  await chat.run(/\/workflow merge [\w-]+/.exec(report)[0])
  expect(chat.read('two.txt')).toBe('2')
  expect(chat.git('branch', '--list', 'tiller/*')).toBe('')
})

test('concurrency and spending are capped, and a stop or an outage is resumed without paying twice', async () => {
  const held = gate('Never.')
  const chat = await job(
    "return (await parallel(['Ann', 'Bob', 'Cy'].map((name) => () => agent(name, { tools: [] })))).join()",
    {
      Ann: [{ text: 'a', usage: { prompt_tokens: 100, completion_tokens: 9000 } }],
      Bob: [held, refusing(401), 'b'],
      Cy: ['c'],
    },
    { settings: { maxChildren: 1, workflowTokens: 5000 } },
  )
  expect((await chat.run('/job')).error).toContain('limit of 5,000 tokens')
  expect(chat.requests).toHaveLength(1)
  const resumed = chat.run('/workflow resume')
  await held.reached
  expect(chat.asked.Cy).toEqual([])
  chat.session.send({ type: 'cancel' })
  await resumed
  expect(chat.view().workflow.state).toBe('cancelled')
  await chat.run('/workflow resume')
  expect(chat.of('turn_end').at(-1).problem.fixes).toContain('connect')
  chat.session.send({ type: 'retry' })
  await chat.session.idle()
  expect(chat.of('report').map(({ text }) => text)).toEqual(['a,b,c'])
  expect(chat.asked.Ann).toHaveLength(1)
  expect((await chat.run('/workflow resume')).error).toContain('no unfinished')
})

test('a script that is corrected goes on from its journal', async () => {
  const start = "await exec('echo ran >> count')\nconst word = await agent('Ann ' + Math.random())\n"
  const chat = await job(`${start}return word.nope()`, { Ann: ['a'] })
  expect((await chat.run('/job')).error).toContain('job.js:4')
  chat.write({ '.tiller/workflows/job.js': `${META}${start}return word` })
  expect((await chat.run('/workflow resume')).report).toBe('a')
  expect(chat.read('count')).toBe('ran\n')
})

test('an agent that comes after a changed call is asked afresh', async () => {
  const body = (text) => `await writeFile('a.txt', '${text}')\nreturn { ok: false, report: await agent('Judge') }`
  const chat = await job(body('good'), { Judge: ['Yes.', 'No.'] })
  await chat.run('/job')
  chat.write({ '.tiller/workflows/job.js': META + body('bad') })
  expect((await chat.run('/workflow resume')).report).toBe('No.')
  expect(transcript(chat.asked.Judge[1])).not.toContain('Yes.')
})

test('what a script shows is bounded, and what it leaves running ends with it', async () => {
  const chat = await job(`for (let n = 0; n < 600; n++) log('x'.repeat(1e5))
    return (await exec('sleep 20 >/dev/null 2>&1 & echo $!')).output`)
  const pid = Number((await chat.run('/job')).report)
  expect([pid > 0, isRunning(pid)]).toEqual([true, false])
  expect(chat.view().items[1].child.items).toHaveLength(502)
})

test("a built-in's set-up error is printed once, without its line", async () => {
  const mock = await startMockModel([])
  onTestFinished(mock.close)
  const { stderr } = await runCli(withJob(''), [
    'workflow',
    'run',
    'compose',
    'x',
    '--base-url',
    mock.baseUrl,
    '-m',
    MODEL,
  ])
  expect(stderr.match(/.*not in git/g)).toEqual([expect.stringMatching(/^Error: This workflow/)])
})

test('a run that is killed half way resumes, and repeats no request that had its reply', async () => {
  const project = withJob(
    `const order = []
    await parallel(['Slow', 'Quick'].map((name) => async () => order.push(await agent(name))))
    await exec('echo ran >> count')
    return args.start + (await workflow('inner', order.join('+')))`,
    { '.tiller/workflows/inner.js': `${META}return agent('Last of ' + args)`, 'a.txt': 'CONTENT' },
  )
  const [slow, killed] = [gate('s'), gate('Never.')]
  const { script, asked } = team({
    Slow: [slow],
    Quick: ['q'],
    'Last of q+s': [call('read_file', { file_path: 'a.txt' }), killed, 'end'],
  })
  const mock = await startMockModel(script)
  onTestFinished(mock.close)
  const flags = ['--base-url', mock.baseUrl, '-m', MODEL, '--yes']
  const first = startCli(project, ['workflow', 'run', 'job', '{"start": "The "}', '--json', ...flags])
  await until(() => expect(first.output.stdout).toContain('"value":"q"'))
  slow.open()
  await killed.reached
  first.child.kill('SIGKILL')
  const { sessionId } = JSON.parse((await first.finished).stdout.split('\n', 1)[0])

  expect(await runCli(project, ['workflow', 'resume', sessionId, ...flags])).toMatchObject({
    code: 0,
    stdout: 'The end\n',
  })
  expect(Object.values(asked).map(({ length }) => length)).toEqual([1, 1, 3])
  expect(asked['Last of q+s'][2]).toEqual(asked['Last of q+s'][1])
  expect(readFileSync(project.path('count'), 'utf8')).toBe('ran\n')
  expect((await runCli(project, ['workflow', 'run', 'nope', ...flags])).code).toBe(2)
})
