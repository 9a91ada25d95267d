import { mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { call, play, startChat } from '../support/chat'
import { runCli } from '../support/cli'
import { tempProject } from '../support/files'
import { memoryOf } from '../support/memory'
import { MODEL, startMockModel } from '../support/mock-model'

const save = (text, more = {}) => call('memory', { action: 'save', text, ...more })

async function firstRequest(project, options = {}) {
  const chat = await play({}, [], { project, ...options })
  return chat.requests[0].messages[0].content
}

function beside(project, name) {
  mkdirSync(join(project.base, name), { recursive: true })
  return { ...project, root: join(project.base, name) }
}

test.each([
  ['with git', true],
  ['without git', false],
])('a fact is in the first request of the next chat, and in no other folder, %s', async (_, hasGit) => {
  const project = tempProject({ 'a.txt': '' })
  if (hasGit) project.commit()
  const chat = await play({}, [save('Deploys go through Zanzibar.')], { project })
  expect(chat.requests).toHaveLength(2)
  expect(chat.of('checks')).toEqual([])
  expect(chat.view().items[1]).toMatchObject({ label: { action: 'remember' }, view: { type: 'diff', added: 1 } })
  expect(memoryOf(project).read()).toMatch(
    new RegExp(`Zanzibar\\. \\(\\d{4}-\\d\\d-\\d\\d, chat ${chat.session.id}\\)`),
  )

  expect(await firstRequest(project)).toContain('- Deploys go through Zanzibar.\n')
  expect(await firstRequest(beside(project, 'elsewhere/project'))).not.toContain('Zanzibar')
  if (!hasGit) return
  project.git('worktree', 'add', '-q', join(project.base, 'tree'))
  expect(await firstRequest(beside(project, 'tree'))).toContain('Zanzibar')
})

test('the command line shares memory, and /remember asks the model nothing', async () => {
  const [project, mock] = [tempProject(), await startMockModel(['Hello.'])]
  const { requests } = mock
  onTestFinished(mock.close)
  const run = (prompt) => runCli(project, ['-p', prompt, '--base-url', mock.baseUrl, '-m', MODEL])
  const runs = await Promise.all(['one', 'two', 'three'].map((name) => run(`/remember Rule ${name}`)))
  expect(runs.map(({ code }) => code)).toEqual([0, 0, 0])
  expect(requests).toEqual([])
  await run('Hi')
  for (const name of ['one', 'two', 'three']) expect(requests[0].messages[0].content).toContain(`- Rule ${name}\n`)
})

test('the model corrects, forgets and searches, and is told when it names no one entry', async () => {
  const chat = await play({}, [
    save('The port is 3000.'),
    save('The admin port is 3001.', { kind: 'decision' }),
    save('the port is 3000'),
    call('memory', { action: 'correct', old: 'port is', text: 'x' }),
    call('memory', { action: 'correct', old: 'ADMIN port', text: 'The admin port is 9000.' }),
    call('memory', { action: 'forget', text: '3000' }),
    call('memory', { action: 'forget', text: '' }),
    call('memory', { action: 'search', text: 'which ports' }),
  ])
  const results = chat.results()
  expect(results[2]).toBe('It is in memory already.')
  expect(results[3]).toContain('2 entries contain')
  expect(results[6]).toContain('No entry')
  expect(results[7]).toMatch(/^- \[project, Decisions\] The admin port is 9000\. \(\d.*\)$/)
})

test('a correction never takes the lines around it', async () => {
  const project = tempProject()
  memoryOf(project).write('Use npm.\nNever push to main.\n')
  const chat = await play({}, [call('memory', { action: 'correct', old: 'Use npm', text: 'Use pnpm.' })], { project })
  expect(chat.results()[0]).toContain('over several lines')
  expect(memoryOf(project).read()).toBe('Use npm.\nNever push to main.\n')
})

test('undo takes back one write, and leaves what another chat saved next to it', async () => {
  const first = await play({}, [save('First fact.')])
  await play({}, [save('Second fact.')], { project: first.project })
  const { undo } = first.session
  expect((await undo.rewind(undo.lastTurn(), 'both')).left).toEqual([])
  expect(memoryOf(first).read()).toMatch(/## Facts\n- Second fact\. \(.*\)\n$/)
})

test('a write to global memory asks at every level, and then holds in every project', async () => {
  const global = save('Answer in Dutch.', { scope: 'global' })
  const settings = { permissionLevel: 'allowAll' }
  const unattended = await play({}, [global], { settings, unattended: true })
  expect(unattended.of('result')[0].outcome).toBe('denied')
  expect(memoryOf(unattended, 'global').read()).toBe('')

  const chat = await play({}, [global], { settings })
  expect(chat.of('question')[0].question.view.patch).toContain('+- Answer in Dutch.')
  await chat.say('/remember --global Be brief')
  expect(chat.of('question')).toHaveLength(1)
  expect(await firstRequest(beside(chat.project, 'other'))).toMatch(/Global memory, Rules:\n- Be brief\n.*Dutch/s)
})

test('plan mode may remember, and a workspace that is not trusted may not', async () => {
  const planning = await startChat({ script: [save('From a plan.'), 'Done.'] })
  planning.session.send({ type: 'configure', mode: 'plan' })
  await planning.say()
  expect(memoryOf(planning).read()).toContain('From a plan.')
  const restricted = await play({}, [save('Planted.')], { restricted: () => true })
  expect((await restricted.say('/remember Planted.')).problem.message).toContain('Restricted Mode')
  expect(memoryOf(restricted).read()).toBe('')
})

test('secrets are not stored, nor sent if typed into the file', async () => {
  const token = `ghp_${'a1B2'.repeat(9)}`
  const env = { TILLER_API_KEY: 'plain-words-only-key', DEPLOY_TOKEN: 'another-plain-value' }
  const secrets = [
    token,
    'postgres://app:hunter2@db/app',
    'password: hunter2',
    'curl -u admin:S3cr3t x',
    ...Object.values(env),
  ]
  const chat = await play(
    {},
    secrets.map((secret) => save(`Use ${secret}`)),
    { env },
  )
  for (const result of chat.results()) expect(result).toContain('never stores')
  expect((await chat.say(`/remember Use ${token}`)).problem.message).toContain('never stores')
  expect(memoryOf(chat).read()).toBe('')
  memoryOf(chat).write(`- Log in with ${token}\n`)
  expect(await firstRequest(chat.project)).toContain('Log in with [redacted key]')
})

test('chats that write at once lose nothing, and hand edits keep their bytes', async () => {
  const project = tempProject()
  const byHand = '\ufeff# My notes\r\n\r\nPrefer tabs.\r\n'
  memoryOf(project).write(byHand)
  const facts = (chat) => [1, 2, 3, 4, 5].map((number) => `Fact ${chat}${number}.`)
  await Promise.all(
    ['a', 'b', 'c'].map((chat) =>
      play(
        {},
        facts(chat).map((fact) => save(fact)),
        { project },
      ),
    ),
  )
  const text = memoryOf(project).read()
  expect(text.startsWith(byHand)).toBe(true)
  expect(text).not.toMatch(/[^\r]\n/)
  for (const fact of ['a', 'b', 'c'].flatMap(facts)) expect(text).toContain(fact)
})

test('a large memory stays within its budget, and the rest is found by searching', async () => {
  const project = tempProject()
  const facts = Array.from({ length: 2000 }, (_, n) => `- Module m${n} is owned by team t${n}. (2027-01-01, chat a)\n`)
  memoryOf(project).write(`## Facts\n${facts.join('')}## Rules\n- Never force-push. (2020-01-01, chat a)\n`)
  const chat = await play({}, [call('memory', { action: 'search', text: 'who owns m7' })], { project })
  const [memory] = /<memory>.*<\/memory>/s.exec(chat.requests[0].messages[0].content)
  expect(memory.length).toBeLessThan(1500 * 3 + 300)
  expect(memory).toMatch(/Never force-push.*m1999 .*other entries/s)
  expect(chat.results()[0].split('\n')[0]).toContain('m7 is owned by team t7.')
})

test('a memory that cannot be read is reported and left alone, and the chat goes on', async () => {
  const project = tempProject()
  const newer = readFileSync('test/fixtures/memory/v1.md', 'utf8').replace('version 1', 'version 2')
  memoryOf(project).write(newer)
  const chat = await play({}, [save('More.')], { project })
  expect(chat.of('notice')[0].text).toMatch(/MEMORY\.md cannot be used.*newer version/)
  expect(chat.results()[0]).toContain('newer version')
  expect(memoryOf(project).read()).toBe(newer)
})

test('a resumed chat has its checkpoint, its tasks and its notes', async () => {
  const steps = [
    save('Try the cache last.', { scope: 'chat' }),
    call('tool', { name: 'tasks', arguments: { set: [{ id: 'T1', title: 'Port the parser' }] } }),
    call('read_file', { file_path: 'big.txt' }),
  ]
  const first = await play({ 'big.txt': 'some words\n'.repeat(900) }, steps)
  first.mock.script.push('Half is done.')
  await first.say('/compact')
  const resumed = await play({}, [], { project: first.project, resume: first.session.id })
  const sent = JSON.stringify(resumed.requests[0].messages)
  for (const words of ['Half is done.', 'Port the parser', 'Your notes for this chat:\\n- Try the cache last.'])
    expect(sent).toContain(words)
  expect(memoryOf(first).read()).toBe('')
})
