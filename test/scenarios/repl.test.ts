import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { call, until } from '../support/chat'
import { runCli, startCli, startTerminal } from '../support/cli'
import { tempProject } from '../support/files'
import { chunk, MODEL, startMockModel, startStream } from '../support/mock-model'
import { create } from '../support/orchestrator'
import { gate, team } from '../support/team'

const [CTRL_C, UP] = ['\x03', '\x1b[A']
const IDLE = /\n>\n {2}\w+ · custom\/mock-model.*$/

async function setUp(script, files, options) {
  const mock = await startMockModel(script, options)
  onTestFinished(mock.close)
  const project = tempProject(files)
  const flags = ['--base-url', mock.baseUrl, '-m', MODEL]
  const start = (args = [], env = {}, wrapper = []) => startTerminal(project, [...flags, ...args], env, wrapper)
  return { mock, project, flags, start, said: (request) => mock.requests.at(request).messages.at(-1).content }
}

/** A step that waits until the test lets it go. */
function held(step) {
  let release = () => undefined
  const released = new Promise((resolve) => {
    release = () => resolve(step)
  })
  return { step: () => released, release }
}

test('a day in a chat: completion, Markdown, a diff, undo, paste, the mode, and history in the next run', async () => {
  const reply = '## Done\n\nIt is **two** in `a.js`:\n\n- first\n- second\n\n```js\nconst a = 2\n```'
  const edit = call('edit_file', { file_path: 'src/a.js', old_string: '1', new_string: '2' })
  const { project, start, said } = await setUp([edit, reply, 'Pasted.'], { 'src/a.js': 'const a = 1\n' })
  const cli = await start()
  await cli.shows(IDLE)
  cli.type('Change @a.j\t')
  await cli.shows('> Change @src/a.js')
  cli.type('\r')
  await cli.shows(
    /• Edited src\/a.js \+1 −1\n.*\n {2}-const a = 1\n {2}\+const a = 2\n\nDone\n\nIt is two in a.js:\n\n- first/,
  )
  await cli.shows(IDLE)
  expect(said(0)).toContain('const a = 1')
  expect(cli.raw()).toContain('\x1b[32m+const a = 2')
  expect(cli.raw()).not.toMatch(/\[(4\d|10\d|38)[;m]/)

  cli.type('/dif\t')
  await cli.shows(/> \/diff\n/)
  cli.type('\r/undo\r')
  await cli.shows(/\nsrc\/a.js \+1 −1\n.*Undid the turn/s)
  expect(project.read('src/a.js')).toBe('const a = 1\n')
  cli.type('/redo\r/help\r/memory\r/save My work\r/model other\r/model mock-model\r/tokens\r')
  await cli.shows(
    /\/compact.*\/commit.*\/deep-research.*nothing yet.*Saved as "My work".*now custom\/other.*Context window/s,
  )
  expect(project.read('src/a.js')).toBe('const a = 2\n')

  cli.type('\t\x1b[200~one\r\ttwo\x1b[201~')
  await cli.shows(/> one\n {6}two\n {2}plan · /)
  cli.type('\r')
  await cli.shows('Pasted.')
  await cli.shows(IDLE)
  cli.type(CTRL_C)
  expect(await cli.exited).toBe(0)

  const next = await start(['-r', 'My work'], { NO_COLOR: '1' })
  next.type(UP)
  await next.shows(/> Change @src\/a.js.*in `a.js`.*Pasted.\n\n> one\n {6}two\n {2}plan/s)
  expect(next.raw()).not.toMatch(/\[[\d;]*m/)
  const [folder] = readdirSync(join(project.home, 'projects'))
  const history = join(project.home, 'projects', folder, 'prompts.jsonl')
  expect(readFileSync(history, 'utf8')).toContain('{"version":1,"text":"one\\n\\ttwo"}\n')
  expect(statSync(history).mode & 0o077).toBe(0)
})

test('questions: early keys do not answer, hidden characters show, and always, a reason and a choice arrive', async () => {
  const first = held(call('bash', { command: 'touch a # \u202e\x9b2J' }))
  const { project, start, said } = await setUp([
    first.step,
    call('bash', { command: 'mkdir b' }),
    call('bash', { command: 'mkdir b' }),
    call('tool', { name: 'ask_user', arguments: { question: 'Which one?', options: ['Red', 'Blue'] } }),
    'Finished.',
  ])
  const cli = await start()
  cli.type('Go\ry')
  await cli.shows(/Working.*> y/s)
  first.release()
  await cli.shows('$ touch a # \\u202e\\u009b2J')
  await cli.shows(/> y\n {2}To answer, first send this/)
  cli.type('\x15')
  await cli.answer('\rnot that file')
  await cli.shows('$ mkdir b')
  await cli.answer('always')
  await cli.shows('Which one?')
  await cli.answer('2')
  await cli.shows('Finished.')
  expect([said(1), said(4)]).toEqual([expect.stringContaining('not that file'), expect.stringContaining('Blue')])
  expect([existsSync(project.path('a')), existsSync(project.path('b'))]).toEqual([false, true])
  expect(cli.raw()).not.toMatch(/[\u202e\x9b]/)
})

test('typing steers a turn, Ctrl+C stops one, split sequences are dropped, and a signal restores the terminal', async () => {
  const first = held(call('glob', { pattern: '*' }))
  const endless = (_, response) => {
    for (const content of ['Half \x1b', ']0;title\x07way\x1b[', '2J there'])
      (response.headersSent ? response : startStream(response)).write(chunk({ content }))
  }
  const { start, said } = await setUp([first.step, endless])
  const cli = await start([], {}, [
    'sh',
    '-c',
    '"$@" < /dev/tty & echo "pid $!"; wait $!; echo "code $?"; stty -a',
    'sh',
  ])
  cli.type('Go\r')
  await cli.shows('Working')
  cli.type('Be brief\r')
  await cli.shows('Queued: Be brief')
  cli.type('\r')
  await cli.shows('Next step: Be brief')
  first.release()
  await cli.shows('Half way there')
  expect(said(1)).toContain('Be brief')
  cli.type(CTRL_C)
  await cli.shows(/Half way there\n\nStopped./)
  expect(cli.raw()).not.toMatch(/title|\[2J/)
  process.kill(Number(/pid (\d+)/.exec(cli.screen())[1]), 'SIGTERM')
  await cli.shows(/code 143.* icanon.* echo /s)
  expect(cli.raw().lastIndexOf('[?2004l')).toBeGreaterThan(cli.raw().lastIndexOf('[?2004h'))
})

test('a plan is approved, a pause offers the ways on, and a paste ends without its marker', async () => {
  const propose = call('tool', { name: 'propose', arguments: { document: '# Tidy up\n\n1. Look' } })
  const { mock, start } = await setUp([propose])
  const cli = await start(['--mode', 'plan'])
  cli.type('Plan it\r')
  await cli.shows(/Tidy up\n\n1. Look\n\nCarry out this plan/)
  const loop = ({ messages }) => {
    mock.script.push(loop)
    return messages.at(-1).content.includes('try b') ? 'Trying b.' : call('read_file', { file_path: 'missing' })
  }
  mock.script.push(loop)
  await cli.answer('y')
  await cli.shows(/Paused as stuck.*Continue differently.*Stop here/s)
  await cli.answer('try b')
  await cli.shows('Trying b.')
  expect(JSON.stringify(mock.requests[1].messages)).toContain('I approve the plan')
  cli.type('\x1b[200~no end')
  await cli.shows('> no end')
})

test('a child at work keeps the chat open until it is stopped', async () => {
  const working = gate('Never.')
  const { script, asked } = team({ Manage: [create('Beta'), 'Started.'], Beta: [working] })
  const { start } = await setUp(script)
  const cli = await start(['--mode', 'orchestrator'], { TILLER_EXPERIMENTAL_ORCHESTRATOR: '1' })
  cli.type('Manage\r')
  await Promise.all([working.reached, cli.shows(/Started.\n\n◦ Beta/)])
  cli.type('/new\r')
  await cli.shows('still working')
  cli.type(CTRL_C)
  await until(() => expect(cli.screen()).not.toContain('◦ Beta'))
  cli.type('/new\r')
  await cli.shows('This is a new chat')
  expect(asked.Manage).toHaveLength(2)
})

test("with no model it asks about the project's .env, then connects one for good", async () => {
  const { mock, project } = await setUp(
    ['Hello.', 'Again.'],
    { '.env': 'OPENAI_API_KEY=the-apps-own\n' },
    { apiKey: 'my-secret' },
  )
  project.write({ '../home/config.jsonc': '// Mine\n{ "localServers": [] }' })
  const cli = await startTerminal(project, [])
  await cli.shows(/Use .*\.env\?.*OPENAI_API_KEY=\(a key/s)
  await cli.answer('n')
  await cli.shows(/Connect a model.*scripted demo/s)
  await cli.answer(mock.baseUrl)
  await cli.shows('Paste your key')
  await cli.answer('my-secret')
  await cli.shows(`1  127.0.0.1-`)
  await cli.answer('1')
  cli.type('Hi\r')
  await cli.shows('Hello.')
  cli.type('quit\r')
  expect(await cli.exited).toBe(0)
  expect(cli.raw()).not.toMatch(/my-secret|the-apps-own/)
  expect((await runCli(project, ['-p', 'Hi'])).stdout).toBe('Again.\n')
  expect(project.read('../home/config.jsonc')).toContain('// Mine')
})

test('a chat that is running elsewhere can be forked, also in a dumb terminal, which gets no sequence at all', async () => {
  const { mock, project, flags, start } = await setUp(['One.', held().step, 'Forked.'])
  await runCli(project, ['-p', 'First', ...flags])
  startCli(project, ['-p', 'Second', '-r', 'First', ...flags])
  await until(() => expect(mock.requests).toHaveLength(2))
  const cli = await start(['-r', 'First'], { TERM: 'dumb' })
  await cli.shows(/running in another.*read-only.*\n\?$/s)
  cli.type('r\r')
  await cli.shows(/One.*To reply to it, fork it.*\n\?$/s)
  cli.type('f\r')
  await cli.shows(/One.\n>$/)
  cli.type('Third\r')
  await cli.shows(/Forked.\n>$/)
  expect(mock.requests[2].messages.slice(1).map(({ content }) => content)).toEqual(['First', 'One.', 'Third'])
  expect(cli.raw()).not.toContain('\x1b')
})

test('in a dumb terminal, a line that was begun before a question does not answer it', async () => {
  const touch = gate(call('bash', { command: 'touch a' }))
  const { project, start, said } = await setUp([touch, 'Left it.', 'Noted.'])
  const cli = await start([], { TERM: 'dumb' })
  cli.type('Go\ry')
  await touch.reached
  touch.open()
  await cli.shows(/\$ touch a.*on an empty line\.$/s)
  cli.type('es\rBe brief\r\r')
  await cli.shows(/Queued: Be brief.*\n\?$/s)
  cli.type('not that file\r')
  await cli.shows('Noted.')
  expect([said(1), said(2)]).toEqual([expect.stringContaining('not that file'), 'Be brief'])
  expect(existsSync(project.path('a'))).toBe(false)
})

test("an endpoint from a project's .env gets no key from --api-key or /connect, and both say so", async () => {
  const { mock, project } = await setUp([], {}, { apiKey: 'my-secret' })
  project.write({
    '.env': `TILLER_BASE_URL=${mock.baseUrl}\nTILLER_MODEL=${MODEL}`,
    '../home/config.jsonc': '{ "localServers": [] }',
  })
  const why = String.raw`\S+\.env\s+names\s+http://127.0.0.1:\d+,\s+so\s+only\s+a\s+key`
  const cli = await startTerminal(project, ['--api-key', 'my-secret'])
  await cli.answer('yes')
  await cli.shows(new RegExp(String.raw`--api-key is not used:\s+${why}`))
  cli.type('Hi\r')
  await cli.shows('Incorrect API key')
  cli.type('/connect\r')
  await cli.answer(mock.baseUrl)
  await cli.shows(new RegExp(`Connect a model.*${why}`, 's'))
  expect([cli.screen().includes('Paste your key'), mock.requests]).toEqual([false, []])
})
