import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { call, play, until } from '../support/chat'
import { runCli, startCli } from '../support/cli'
import { isRunning, tempProject } from '../support/files'
import { MODEL, startMockModel } from '../support/mock-model'
import { act, create, gitProject, orchestrate } from '../support/orchestrator'
import { gate, team, transcript } from '../support/team'

const write = (file_path, content) => call('write_file', { file_path, content })
const edit = (file_path, old_string, new_string) => call('edit_file', { file_path, old_string, new_string })
const read = (file_path) => call('read_file', { file_path })
const count = (text, words) => text.split(words).length - 1

test('it is off by default, and costs nothing then', async () => {
  const chat = await play({}, [create('Alpha')])
  expect((await chat.session.offer()).modes.map(({ name }) => name)).not.toContain('orchestrator')
  expect(JSON.stringify(chat.requests[0])).not.toMatch(/"session"|orchestrator/)
  expect(chat.results()[0]).toContain('needs orchestrator mode')
})

test('three children work at once and are merged, one through a conflict, and the parent sleeps meanwhile', async () => {
  const project = gitProject({ 'shared.txt': 'one\n', 'mine.txt': 'committed\n' })
  project.write({ 'mine.txt': 'uncommitted\n' })
  const ends = { Alpha: gate('Alpha is done.'), Beta: gate('Beta is done.'), Gamma: gate('Gamma is done.') }
  const resolved = gate('Both are in.')
  const chat = await orchestrate(
    {
      Manage: [
        ...[create('Alpha', 'Beta', 'Gamma'), 'Started three.'],
        ...[act('merge', ['Alpha']), 'Merged Alpha.', act('merge', ['Beta']), 'Beta conflicts.'],
        ...[act('merge', ['Gamma']), 'Merged Gamma.', act('merge', ['Beta']), 'All merged.'],
      ],
      Alpha: [edit('shared.txt', 'one', 'alpha'), ends.Alpha],
      Beta: [
        edit('shared.txt', 'one', 'beta'),
        ends.Beta,
        read('shared.txt'),
        write('shared.txt', 'alpha beta\n'),
        resolved,
      ],
      Gamma: [read('mine.txt'), write('new.txt', 'gamma\n'), ends.Gamma],
    },
    { project },
  )
  await chat.say('Manage this.')
  await Promise.all(Object.values(ends).map(({ reached }) => reached))
  expect(chat.asked.Manage).toHaveLength(2)
  expect(chat.view()).toMatchObject({
    running: false,
    children: [['shared.txt'], ['shared.txt'], ['new.txt']].map((files) => ({
      state: 'running',
      files,
      step: `Waiting for ${MODEL}`,
    })),
  })
  expect(transcript(chat.asked.Gamma.at(-1))).toContain('uncommitted')
  expect(project.git('branch', '--list', 'tiller/*').trim().split('\n')).toHaveLength(3)

  async function release(step, turns) {
    step.open()
    await until(() => expect(chat.of('turn_end')).toHaveLength(turns))
  }
  await release(ends.Alpha, 2)
  await release(ends.Beta, 3)
  expect(project.read('shared.txt')).toBe('alpha\n')
  expect(transcript(await resolved.reached)).toMatch(/<<<<<<<.*(alpha.*beta|beta.*alpha).*>>>>>>>/s)
  await release(ends.Gamma, 4)
  resolved.open()
  await chat.children.settled()

  expect(chat.states()).toEqual(['merged', 'merged', 'merged'])
  expect(['shared.txt', 'new.txt'].map((name) => project.git('show', `HEAD:${name}`))).toEqual([
    'alpha beta\n',
    'gamma\n',
  ])
  expect(project.git('status', '--porcelain')).toBe(' M mine.txt\n')
  expect(project.git('log', '-p')).not.toContain('uncommitted')
  expect(project.git('branch', '--list', 'tiller/*')).toBe('')
  const heard = transcript(chat.asked.Manage.at(-1))
  for (const report of ['Alpha is done.', 'Beta is done.', 'Gamma is done.', 'Both are in.'])
    expect(count(heard, report)).toBe(1)
  expect(chat.asked.Manage).toHaveLength(10)
  const { meter, children } = chat.view()
  expect(children.map(({ meter }) => meter.output)).toEqual([20, 50, 30])
  expect(meter.output).toBe(200)
})

test('the orchestrator cannot edit, and a child has none of the rights of the user', async () => {
  const project = gitProject({ 'private/plan.txt': 'HIDDEN\n' })
  const chat = await orchestrate(
    {
      Manage: [
        write('b.txt', 'x'),
        create({ task: '/goal `touch ran` Alpha', title: 'Alpha' }, { task: 'Nested', mode: 'orchestrator' }),
        ...['Started.', 'Heard.'],
      ],
      Alpha: [write(project.path('b.txt'), 'x'), read(project.path('private/plan.txt')), create('Nested'), 'Done.'],
    },
    {
      project,
      unattended: true,
      settings: { permissionLevel: 'allowAll', permission: { read: { 'private/**': 'deny' } } },
    },
  )
  await chat.say('Manage this.')
  await chat.children.settled()
  expect(chat.results()).toEqual([
    expect.stringContaining('only reads'),
    expect.stringContaining('Started'),
    expect.stringContaining('one of: build'),
  ])
  expect(transcript(chat.asked.Alpha.at(-1))).toMatch(/outside the workspace.*forbids reading.*no tool "session"/s)
  expect(existsSync(project.path('b.txt'))).toBe(false)
  expect(existsSync(join(chat.child('Alpha').root, 'ran'))).toBe(false)
})

test("a child's question shows in the parent, labelled, outlasts its turn, and can be answered in either chat", async () => {
  const started = gate('Started.')
  const touch = (name) => call('bash', { command: `node -e "fs.writeFileSync('${name}', '')"` })
  const chat = await orchestrate(
    { Manage: [create('Alpha'), started, 'Heard.'], Alpha: [touch('one'), touch('two'), 'Done.'] },
    { answer: null },
  )
  const turn = chat.say('Manage this.')
  await until(() => expect(chat.view().questions).toMatchObject([{ from: 'Alpha', child: chat.child('Alpha').id }]))
  started.open()
  await turn
  chat.session.send({ type: 'answer', id: chat.view().questions[0].id, answer: { kind: 'allow' } })
  await until(() => expect(chat.of('question')).toHaveLength(2))
  const { session } = chat.children.open(chat.child('Alpha').id)
  session.send({ type: 'answer', id: chat.view().questions[0].id, answer: { kind: 'deny' } })
  expect(chat.view().questions).toEqual([])
  await chat.children.settled()
  expect(chat.child('Alpha').files).toEqual(['one'])
  expect(chat.asked.Manage).toHaveLength(3)
})

test('stopping the turn leaves children running; a cancelled child keeps its files, loses its processes, and resumes', async () => {
  const [parentStep, childStep] = [gate('Never.'), gate('Never.')]
  const chat = await orchestrate({
    Manage: [
      create('Alpha'),
      parentStep,
      act('cancel', ['Alpha']),
      'Cancelled.',
      act('send', ['Alpha'], { message: 'Go on.' }),
      'Sent.',
      'Heard.',
    ],
    Alpha: [call('bash', { command: 'echo $$ > pid; exec sleep 600', background: true }), childStep, 'Finished.'],
  })
  const turn = chat.say('Manage this.')
  await Promise.all([parentStep.reached, childStep.reached])
  chat.session.send({ type: 'cancel' })
  await turn
  expect(chat.states()).toEqual(['running'])
  await chat.say('Cancel it.')
  const pid = join(chat.child('Alpha').root, 'pid')
  expect(chat.states()).toEqual(['cancelled'])
  expect(isRunning(readFileSync(pid, 'utf8'))).toBe(false)
  const { session: tab } = chat.children.open(chat.child('Alpha').id)
  tab.send({ type: 'prompt', prompt: { text: '/tokens' } })
  await tab.idle()
  expect(chat.states()).toEqual(['cancelled'])
  await chat.say('Resume it.')
  await chat.children.settled()
  expect(chat.child('Alpha')).toMatchObject({ state: 'done', detail: 'Finished.', files: ['pid'] })

  await chat.say(`/session discard ${chat.child('Alpha').id}`)
  expect(existsSync(pid)).toBe(false)
  expect(chat.states()).toEqual(['discarded'])
})

test('send steers a running child, and what the user says in its tab does not wake the parent', async () => {
  const step = gate(read('a.txt'))
  const steer = async (request) => step.reached.then(() => act('send', ['Alpha'], { message: 'Use tabs.' })(request))
  const chat = await orchestrate({
    Manage: [create('Alpha'), steer, 'Sent.', 'Heard.', 'Noted.'],
    Alpha: [step, 'Done.', 'Because.'],
  })
  await chat.say('Manage this.')
  step.open()
  await chat.children.settled()
  expect(chat.asked.Alpha[1].messages.at(-1).content).toBe('Use tabs.')
  const { session: tab } = chat.children.open(chat.child('Alpha').id)
  tab.send({ type: 'prompt', prompt: { text: 'Why?' } })
  await tab.idle()
  expect(chat.asked.Manage).toHaveLength(4)
  await chat.say('And now?')
  expect(transcript(chat.asked.Manage.at(-1))).toContain('Because.')
})

test('a child that fails, gets stuck or plans says so, and the rest queue', async () => {
  const chat = await orchestrate(
    {
      Manage: [create('Alpha', 'Beta', { task: 'Gamma', mode: 'plan' }), ...Array(4).fill('Heard.')],
      Alpha: [],
      Beta: Array(12).fill(call('bash', { command: 'node -e "process.exit(1)"' })),
      Gamma: [call('tool', { name: 'propose', arguments: { document: '# Do it in two steps' } })],
    },
    { settings: { maxChildren: 1 } },
  )
  await chat.say('Manage this.')
  await chat.children.settled()
  expect(chat.results().map((text) => text.includes('queued'))).toEqual([false, true, true])
  expect(chat.states()).toEqual(['failed', 'stuck', 'done'])
  expect(transcript(chat.asked.Manage.at(-1))).toMatch(
    /failed\. .*run out.*stuck\. .*Only the user can approve.*two steps/s,
  )
})

test('outside git it says so, and children that write take turns', async () => {
  const [first, reader] = [gate('Done.'), gate('Read.')]
  const chat = await orchestrate(
    {
      Manage: [create('Alpha', 'Beta', { task: 'Gamma', mode: 'plan' }), ...Array(4).fill('Heard.')],
      ...{ Alpha: [first], Beta: [write('b.txt', 'b'), 'Done.'], Gamma: [reader] },
    },
    { project: tempProject() },
  )
  await chat.say('Manage this.')
  await Promise.all([first.reached, reader.reached])
  expect(chat.results()[0]).toContain('not in git')
  expect(chat.states()).toEqual(['running', 'queued', 'running'])
  for (const step of [first, reader]) step.open()
  await chat.children.settled()
  expect(chat.read('b.txt')).toBe('b')
})

test('the set-up command runs first; if it fails the child does not start, and can be resumed', async () => {
  const worktreeSetup = 'cp "$TILLER_PROJECT/../deps" deps'
  const chat = await orchestrate(
    { Manage: [create('Alpha'), ...Array(3).fill('Heard.')], Alpha: [read('deps'), write('b.txt', 'b'), 'Done.'] },
    { settings: { worktreeSetup } },
  )
  await chat.say('Manage this.')
  await chat.children.settled()
  expect(chat.child('Alpha')).toMatchObject({
    state: 'failed',
    detail: expect.stringMatching(/worktreeSetup.*No such file/),
  })
  chat.write({ '../deps': 'INSTALLED' })
  await chat.say(`/session resume ${chat.child('Alpha').id}`)
  await chat.children.settled()
  expect(transcript(chat.asked.Alpha.at(-1))).toContain('INSTALLED')
  await chat.say(`/session merge ${chat.child('Alpha').id}`)
  expect(chat.git('ls-files')).toBe('a.txt\nb.txt\n')
})

test('closing stops the children, which are then listed as interrupted', async () => {
  const step = gate('Never.')
  const chat = await orchestrate(
    { Manage: [create('Alpha', 'Beta'), 'Started.'], Alpha: [step] },
    { settings: { maxChildren: 1 } },
  )
  await chat.say('Manage this.')
  await step.reached
  const elsewhere = await orchestrate({}, { project: chat.project, resume: chat.session.id })
  expect(elsewhere.states()).toEqual(['running', 'queued'])
  await chat.session.close()
  await elsewhere.say('/session')
  expect(elsewhere.of('report')[0].text).toMatch(/interrupted.*Alpha.*\n.*interrupted.*Beta/)
})

test('after kill -9 the work resumes, and no news is lost or doubled', async () => {
  const project = gitProject()
  const [busy, working, alphaEnd] = [gate('Never.'), gate('Never.'), gate('Alpha is done.')]
  const { script, asked } = team({
    Manage: [create('Alpha', 'Beta'), busy],
    Alpha: [write('alpha.txt', 'alpha'), alphaEnd],
    Beta: [write('beta.txt', 'beta'), working],
  })
  const mock = await startMockModel(script)
  onTestFinished(mock.close)
  const flags = ['--base-url', mock.baseUrl, '-m', MODEL]
  const env = { TILLER_EXPERIMENTAL_ORCHESTRATOR: '1' }
  const first = startCli(project, [...flags, '--mode', 'orchestrator', '--json', '-p', 'Manage this.'], env)
  await Promise.all([busy.reached, working.reached])
  alphaEnd.open()
  await until(() => expect(first.output.stdout).toContain('"state":"done"'))
  first.child.kill('SIGKILL')
  const { sessionId } = JSON.parse((await first.finished).stdout.split('\n', 1)[0])

  // Beta ends only once the parent sleeps, so the command must stay alive for it.
  const betaEnd = gate('Beta is done.')
  const again = team({
    Manage: [act('send', ['Beta'], { message: 'Go on.' }), 'Resumed.', act('merge', ['Alpha', 'Beta']), 'All merged.'],
    Beta: [betaEnd],
  })
  script.shift = again.script.shift
  const second = startCli(project, [...flags, '-r', sessionId, '-p', 'Carry on.'], env)
  await until(() => expect(second.output.stdout).toContain('Resumed.'))
  betaEnd.open()
  expect(await second.finished).toMatchObject({ code: 0, stdout: 'Resumed.\nAll merged.\n' })
  const heard = transcript(again.asked.Manage.at(-1))
  for (const news of ['Alpha is done.', ': interrupted', 'Changed: beta.txt', 'Beta is done.'])
    expect(count(heard, news)).toBe(1)
  expect(asked.Alpha).toHaveLength(2)
  expect(project.git('ls-files')).toBe('a.txt\nalpha.txt\nbeta.txt\n')
  expect((await runCli(project, [...flags, '--mode', 'orchestrator', '-p', 'Hi'])).code).toBe(2)
})

test("a child's end that the parent never recorded is delivered once, when the chat is opened", async () => {
  const end = gate('Alpha is done.')
  const chat = await orchestrate({ Manage: [create('Alpha'), 'Started.', 'Heard.'], Alpha: [end] })
  await chat.say('Manage this.')
  await end.reached
  const path = join(chat.log.folder, 'log.jsonl')
  const asAtTheCrash = readFileSync(path)
  end.open()
  await chat.children.settled()
  chat.write({ [join('..', path.slice(chat.base.length))]: asAtTheCrash })

  for (const requests of [1, 0]) {
    const later = await orchestrate({ Manage: ['Heard.'] }, { project: chat.project, resume: chat.session.id })
    later.children.wake()
    await later.children.settled()
    expect(later.asked.Manage.map((request) => count(transcript(request), 'Alpha is done.'))).toEqual(
      Array(requests).fill(1),
    )
  }
})

test('a follow-up does not hide the report before it, and a rewind does not hide how the children stand', async () => {
  const end = gate('Tests fail, so do not merge.')
  const chat = await orchestrate({
    Manage: [create('Alpha'), 'Started.', 'Sunny.', 'Heard.', 'Yes.'],
    Alpha: [write('b.txt', 'b'), end, 'You are welcome.'],
  })
  await chat.say('Manage this.')
  await chat.say('A side question.')
  await end.reached
  chat.children.open(chat.child('Alpha').id).session.send({ type: 'prompt', prompt: { text: 'Thanks' } })
  end.open()
  await chat.children.settled()
  expect(transcript(chat.asked.Manage.at(-1))).toMatch(/Changed: b\.txt.*do not merge.*welcome/s)
  await chat.session.undo.rewind(chat.session.undo.lastTurn(), 'conversation')
  await chat.say('Is it done?')
  expect(transcript(chat.asked.Manage.at(-1))).toMatch(/Your children:.*done.*do not merge/s)
})

test("a child cannot take the user's stash or commit their draft, and its ignored results are kept", async () => {
  const project = gitProject({ '.gitignore': 'out/\n__pycache__/\n', 'impl.txt': 'old\n', 'mine.txt': 'a\n' })
  project.write({ 'draft.txt': Array.from({ length: 50 }, (_, n) => `Draft ${n}\n`).join('') })
  const commands = ['git -C . stash pop', 'mv draft.txt impl.txt; mkdir out __pycache__; touch out/r.csv __pycache__/a']
  const chat = await orchestrate(
    {
      Manage: [create('Alpha'), 'Started.', act('merge', ['Alpha']), 'Merged.'],
      Alpha: [...commands.map((command) => call('bash', { command })), 'Done.'],
    },
    {
      project,
      settings: { permissionLevel: 'askBeforeEdits' },
      answer({ label }) {
        if (label.action === 'merge') project.write({ 'mine.txt': 'typed while asked\n' })
        return { kind: 'allow' }
      },
    },
  )
  await chat.say('Manage this.')
  await chat.children.settled()
  expect(transcript(chat.asked.Alpha.at(-1))).toContain('stash is shared')
  expect(project.read('impl.txt')).toContain('Draft 1')
  expect(project.git('log', '-p')).not.toContain('Draft')
  expect(chat.results().at(-1)).toMatch(/worktree stays.*merge: out\/ \(ignored\)\.$/)
  expect(chat.session.undo.paths().sort()).toEqual(['draft.txt', 'impl.txt'].map(chat.path))
})
