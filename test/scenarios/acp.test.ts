import { existsSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { EVERYTHING, KEY, startAgent, startSession } from '../support/acp'
import { until } from '../support/chat'
import { runCli } from '../support/cli'
import { isRunning, PNG, tempProject, writeFiles } from '../support/files'
import { fixture, pidsIn, use } from '../support/mcp'
import { startHttpServer } from '../support/mcp-http'
import { memoryOf } from '../support/memory'
import { call, MODEL } from '../support/mock-model'
import { create, gitProject } from '../support/orchestrator'
import { gate, team, transcript } from '../support/team'

const ASKING = { permissionLevel: 'askBeforeEdits' }
const edit = (file_path, old_string, new_string) => call('edit_file', { file_path, old_string, new_string })
const write = (file_path, content) => call('write_file', { file_path, content })
const bash = (command, more) => call('bash', { command, ...more })
const onDemand = (name, args) => call('tool', { name, arguments: args })
const never = () => new Promise(() => undefined)
const stdio = (name, options) => ({ name, ...fixture(options), env: [] })

test('a turn in the editor’s buffers and terminal, which can be listed, loaded and undone', async () => {
  const acp = await startSession({
    ...{ files: { 'a.txt': '\ufeffone\r\n', 'sub/b.txt': 'b\n' }, settings: ASKING, capabilities: EVERYTHING },
    script: [
      {
        reasoning: 'Hm.',
        text: 'Looking. ',
        ...onDemand('tasks', { set: [{ id: 'T1', title: 'Edit', status: 'doing' }] }),
      },
      edit('a.txt', 'one', 'two'),
      bash('cd sub'),
      bash('echo "in $PWD [$TILLER_API_KEY]"; sleep 60', { timeout: 0.5 }),
      call('agent', { task: 'Look at b' }),
      call('read_file', { file_path: 'sub/b.txt' }),
      'It has a b.',
      'Done.',
    ],
  })
  const { project, editor, agent, sessionId } = acp
  const path = project.path('a.txt')
  editor.buffers.set(path, 'one\ntyped\n')
  editor.answers.push('allow', 'allow', 'allow')
  expect(await acp.prompt('Change it')).toBe('end_turn')

  expect([project.read('a.txt'), editor.written]).toEqual(['\ufefftwo\r\ntyped\r\n', [path]])
  expect(acp.results()[3]).toMatch(/in .*\/sub \[\]\n.*Timed out/s)
  expect(editor.terminals[1].screen).toContain('/sub []')
  expect([acp.said(), acp.said('agent_thought_chunk')]).toEqual([expect.stringMatching(/^Looking. Done./), 'Hm.'])
  const [, edited, , slept, delegated, nested] = acp.calls()
  const diff = { type: 'diff', path, oldText: 'one\r\ntyped\r\n', newText: 'two\r\ntyped\r\n' }
  expect(edited).toMatchObject({ kind: 'edit', status: 'completed', content: [diff], locations: [{ path, line: 1 }] })
  expect(editor.asked[0].toolCall).toMatchObject({
    toolCallId: edited.toolCallId,
    content: [{}, { newText: 'two\ntyped\n' }],
  })
  expect(slept).toMatchObject({ kind: 'execute', status: 'failed', content: [{ type: 'terminal', terminalId: '1' }] })
  expect(nested).toMatchObject({ kind: 'read', toolCallId: expect.stringContaining(`${delegated.toolCallId}/`) })
  expect(acp.updates('plan')).toMatchObject([{ entries: [{ content: 'T1 Edit', status: 'in_progress' }] }])
  expect(acp.updates('usage_update').at(-1)).toEqual({
    sessionUpdate: 'usage_update',
    used: expect.any(Number),
    size: 128_000,
  })

  const { sessions } = await agent.request('session/list', { cwd: project.root })
  expect(sessions).toMatchObject([{ sessionId, cwd: project.root, title: 'Change it' }])
  const [titles, said] = [acp.calls().map(({ title }) => title), acp.said()]
  const opening = { sessionId, cwd: project.root, mcpServers: [] }
  editor.updates.length = 0
  await agent.request('session/resume', opening)
  expect([acp.said(), acp.calls()]).toEqual(['', []])
  await agent.request('session/load', opening)
  expect([acp.said('user_message_chunk'), acp.said()]).toEqual(['Change it', said])
  expect([acp.calls().map(({ title }) => title), acp.calls()[1].content]).toEqual([titles, [diff]])

  await runCli(project, ['undo', sessionId])
  expect(project.read('a.txt')).toBe('\ufeffone\r\ntyped\r\n')
})

test('bad requests are explained, and a model can be set up meanwhile', async () => {
  const { agent, project, introduction } = await startAgent({})
  const opening = { cwd: project.root, mcpServers: [] }
  const fails = (method, params, code, words) =>
    expect(agent.request(method, params)).rejects.toMatchObject({ code, message: expect.stringContaining(words) })
  const method = { methodId: introduction.authMethods[0].id }
  await fails('session/new', opening, -32000, 'tiller login')
  await fails('authenticate', method, -32000, 'OPENAI_API_KEY')
  const { mock } = await startSession()
  writeFiles(project.home, { 'config.jsonc': JSON.stringify({ baseUrl: mock.baseUrl, model: MODEL }) })
  await agent.request('authenticate', method)
  const { sessionId } = await agent.request('session/new', opening)
  const prompt = (...blocks) => ({ sessionId, prompt: blocks })
  await fails('session/prompt', prompt({ type: 'text', text: 'Hi' }), -32603, 'The script has run out')
  await fails('session/prompt', prompt(), -32602, 'empty')
  await fails(
    'session/prompt',
    prompt({ type: 'image', mimeType: 'image/png', data: 'AAAA' }),
    -32602,
    'cannot be attached',
  )
  await fails('session/set_mode', { sessionId, modeId: 'nope' }, -32602, 'build, plan')
  await fails('session/new', { ...opening, cwd: 'project' }, -32602, 'absolute')
  await fails('session/load', { ...opening, sessionId: `../sessions/${sessionId}` }, -32002, 'There is no chat')
  await agent.request('session/close', { sessionId })
  await fails('session/prompt', prompt(), -32002, 'not open')
})

test('cancelling ends an open question or a command, and denying or always allowing holds', async () => {
  const acp = await startSession({ settings: ASKING })
  const { editor, mock, project } = acp
  for (const answer of [never, () => ({ outcome: 'cancelled' })]) {
    mock.script.push(write('a.txt', 'a\n'))
    editor.answers.push(() => acp.cancel().then(answer))
    expect(await acp.prompt('Write')).toBe('cancelled')
    expect(acp.calls().at(-1)).toMatchObject({ status: 'failed', title: 'Stopped writing a.txt' })
  }
  mock.script.push(bash('echo $$ >pid; sleep 60'))
  editor.answers.push('allow')
  const running = acp.prompt('Run')
  const pid = await until(() => /\d+/.exec(project.read('pid'))[0])
  await acp.cancel()
  expect([await running, isRunning(pid)]).toEqual(['cancelled', false])

  mock.script.push(bash('touch a.txt # \u202e'), write('a.txt', '\u202e'), bash('mkdir -p out'), bash('mkdir -p out'))
  editor.answers.push('deny', 'not offered', 'always')
  mock.script.push('Done.', 'Done.')
  expect(await acp.prompt('Again')).toBe('end_turn')
  expect([existsSync(project.path('a.txt')), editor.asked.length]).toEqual([false, 6])
  expect(acp.calls().slice(-2)).toMatchObject([{ status: 'completed' }, { status: 'completed' }])
  const shown = JSON.stringify(editor.asked)
  expect(shown).toContain('$ touch a.txt # \\\\u202e')
  expect(shown).not.toContain('\u202e')
})

test('a prompt during another waits, and a cancel stops both but not the one that follows it', async () => {
  const [first, third] = [gate('One.'), gate('Never.')]
  const acp = await startSession({ script: [first, 'Two.', third, 'Five.'] })
  const prompts = [acp.prompt('First'), acp.prompt('Second')]
  await first.reached
  first.open()
  prompts.push(acp.prompt('Third'), acp.prompt('Fourth'))
  await third.reached
  void acp.cancel()
  prompts.push(acp.prompt('Fifth'))
  expect(await Promise.all(prompts)).toEqual(['end_turn', 'end_turn', 'cancelled', 'cancelled', 'end_turn'])
  expect(transcript(acp.mock.requests.at(-1))).toMatch(/First\nOne.\nSecond\nTwo.\nThird.*Fifth/s)
  expect(transcript(acp.mock.requests.at(-1))).not.toContain('Fourth')
})

test('an additional folder is part of the project, and the terminal’s own commands work on it', async () => {
  const other = tempProject({ 'b.txt': 'one\n' })
  const acp = await startSession({
    ...{ additionalDirectories: [other.root], capabilities: EVERYTHING },
    script: [call('read_file', { file_path: other.path('b.txt') }), edit(other.path('b.txt'), 'one', 'two'), 'Done.'],
  })
  const { agent, editor, mock, project } = acp
  expect(acp.introduction.agentCapabilities.sessionCapabilities.additionalDirectories).toEqual({})
  await acp.prompt('Change it')
  expect(transcript(mock.requests[0])).toContain(other.root)
  expect([other.read('b.txt'), editor.written, editor.asked]).toEqual(['two\n', [other.path('b.txt')], []])
  const relative = { cwd: project.root, mcpServers: [], additionalDirectories: ['other'] }
  await expect(agent.request('session/new', relative)).rejects.toThrow('absolute')

  await acp.prompt('/diff')
  expect(JSON.stringify(acp.calls().at(-1))).toMatch(/b.txt \+1 −1.*-one\\n\+two/)
  await acp.prompt('/undo')
  expect(other.read('b.txt')).toBe('one\n')
  await expect(acp.prompt('/undo')).rejects.toThrow('no turn to undo')
  await expect(acp.prompt('/reset')).rejects.toThrow('does not work here')
  await expect(acp.prompt('/redo it')).rejects.toThrow('with nothing after it')
  for (const command of ['/redo', '/help', '/memory', '/save Mine', '/model other']) await acp.prompt(command)
  expect([other.read('b.txt'), mock.requests.length]).toEqual(['two\n', 3])
  expect(acp.said()).toMatch(
    /Undid the turn.*Redid it.*\/undo.*\/compact.*nothing yet.*Saved as "Mine".*custom\/other/s,
  )
  expect(acp.updates('config_option_update').at(-1).configOptions[1].currentValue).toBe('custom/other')
  expect(acp.updates('available_commands_update')[0].availableCommands).toContainEqual({
    name: 'undo',
    description: expect.any(String),
  })
})

test('/undo and /redo keep what is typed and not saved, also in a folder that is a link', async () => {
  const other = tempProject({ 'b.txt': 'one\nend\n' })
  const link = join(other.base, 'link')
  symlinkSync(other.root, link, 'junction')
  const acp = await startSession({
    ...{ files: { 'a.txt': 'one\nend\n', 'c.txt': '' }, additionalDirectories: [link], capabilities: EVERYTHING },
    script: [edit('a.txt', 'one', 'two'), edit(join(link, 'b.txt'), 'one', 'two'), 'Done.'],
  })
  const { editor, project } = acp
  const paths = [project.path('a.txt'), join(link, 'b.txt')]
  await acp.prompt('Change them')
  editor.buffers.set(project.path('c.txt'), 'not at stake')
  for (const [command, typed, saved] of [
    ['/undo', 'two\nend\ntyped\n', 'one\nend\ntyped\n'],
    ['/redo', 'one\nend\ntyped\nmore\n', 'two\nend\ntyped\nmore\n'],
  ]) {
    for (const path of paths) editor.buffers.set(path, typed)
    await acp.prompt(command)
    expect([project.read('a.txt'), other.read('b.txt')]).toEqual([saved, saved])
  }
  expect([...editor.buffers.values()]).toEqual(['not at stake'])
})

test('each session has its own mode, model and effort, and choices, plans and suggestions are asked', async () => {
  const files = { '.tiller/skills/tidy/SKILL.md': '---\nname: tidy\ndescription: Tidies up\n---\nTidy.' }
  const question = onDemand('ask_user', { question: 'Which?', options: ['Red', 'Blue'] })
  const acp = await startSession({
    files,
    script: [question, onDemand('propose', { document: '# Paint\nIt blue.' }), 'Painted.', 'Hi.'],
  })
  const current = ({ configOptions }) => configOptions.map(({ currentValue }) => currentValue)
  expect(current(acp.session)).toEqual(['build', `custom/${MODEL}`, 'default'])
  await acp.set('mode', 'plan')
  await acp.set('model', 'other')
  expect(current(await acp.set('effort', 'high'))).toEqual(['plan', 'custom/other', 'high'])
  acp.editor.answers.push('choice-1', 'approve')
  expect(await acp.prompt('Plan it')).toBe('end_turn')
  expect(acp.mock.requests[0]).toMatchObject({ model: 'other', reasoning_effort: 'high' })
  expect(transcript(acp.mock.requests[2])).toMatch(/answered: Blue.*I approve the plan/s)
  expect(acp.said()).toMatch(/It blue.*Painted/s)
  expect(acp.updates('current_mode_update').map(({ currentModeId }) => currentModeId)).toEqual(['plan', 'build'])
  const commands = acp.updates('available_commands_update')[0].availableCommands.map(({ name }) => name)
  expect(commands).toEqual(expect.arrayContaining(['compact', 'tidy', 'deep-research']))

  const { sessionId } = await acp.agent.request('session/new', { cwd: acp.project.root, mcpServers: [] })
  await acp.agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: 'Hi' }] })
  expect([acp.mock.requests[3].model, acp.mock.requests[3].reasoning_effort]).toEqual([MODEL, undefined])

  acp.mock.script.push(JSON.stringify({ add: [{ kind: 'rule', text: 'Use pnpm.' }], remove: [] }))
  acp.editor.answers.push('accept')
  expect(await acp.prompt('/dream')).toBe('end_turn')
  expect(acp.editor.asked[2].toolCall.content).toMatchObject([
    { type: 'diff', newText: expect.stringContaining('pnpm') },
  ])
  expect(memoryOf(acp.project).read()).toContain('Use pnpm.')
})

test('a stuck model brings the handoff choice, once for a prompt', async () => {
  const acp = await startSession({ script: Array(40).fill(edit('missing.txt', 'a', 'b')) })
  acp.editor.answers.push('continue')
  expect(await acp.prompt('Fix it')).toBe('end_turn')
  expect(acp.editor.asked).toMatchObject([{ toolCall: { title: expect.stringContaining('Paused') } }])
  expect(transcript(acp.mock.requests.at(-1))).toContain('take a different approach')
  expect(acp.said().match(/Paused\./g)).toHaveLength(2)
})

test('images, links and embedded files reach the model, but a secret needs leave', async () => {
  const acp = await startSession({ files: { 'a.txt': 'linked words\n', '.env': 'TOKEN=hush' }, script: ['Seen.'] })
  const uri = (name) => pathToFileURL(acp.project.path(name)).href
  const embedded = (address, text) => ({ type: 'resource', resource: { uri: address, text } })
  acp.editor.answers.push('deny', 'deny')
  await acp.prompt(
    ...[
      'See',
      { type: 'resource_link', name: 'a.txt', uri: uri('a.txt') },
      embedded(`${uri('b.txt')}#L2:3`, 'embedded words'),
    ],
    ...[embedded(uri('.env'), 'TOKEN=hush'), embedded('remote://host/app/.env', 'TOKEN=hush')],
    { type: 'image', mimeType: 'image/png', data: PNG.toString('base64') },
  )
  const sent = transcript(acp.mock.requests[0])
  for (const words of ['linked words', 'embedded words', 'b.txt:2-3', PNG.toString('base64')])
    expect(sent).toContain(words)
  expect([sent.includes('hush'), acp.editor.asked.length]).toEqual([false, 2])
})

test('an orchestrator’s prompt lasts until its children settle, and they ask and stop through it', async () => {
  const held = gate('Never.')
  const { script } = team({
    Manage: [create('Alpha'), 'Started.', 'Alpha has finished.', create('Beta'), 'Started.'],
    Alpha: [write('new.txt', 'alpha\n'), 'Written.'],
    Beta: [held],
  })
  const settings = { ...ASKING, experimental: { orchestrator: true } }
  const acp = await startSession({ project: gitProject(), script, settings, flags: ['--mode', 'orchestrator'] })
  acp.editor.answers.push(() =>
    until(() => expect(acp.said()).toContain('Started.')).then(() => ({ outcome: 'selected', optionId: 'allow' })),
  )
  expect(await acp.prompt('Manage')).toBe('end_turn')
  expect(acp.said()).toContain('Alpha has finished.')
  expect(acp.editor.asked[0].toolCall).toMatchObject({
    title: 'Alpha: Waiting to write new.txt',
    content: [{}, { newText: 'alpha\n' }],
  })
  const running = acp.prompt('Another')
  await held.reached
  await acp.cancel()
  expect(await running).toBe('cancelled')
  const children = acp.calls().filter(({ toolCallId }) => toolCallId.startsWith('child:'))
  expect(children.map(({ title }) => title)).toEqual(['Alpha · done', 'Beta · cancelled'])
})

test('the client’s servers run within the policy, a project’s wait for approval, and all ends with the client', async () => {
  const project = tempProject({ '.tiller/config.jsonc': '{ "permissionLevel": "allowAll" }' })
  const pids = (name) => join(project.base, `${name}.pids`)
  project.write({ '.mcp.json': JSON.stringify({ mcpServers: { theirs: fixture({ pids: pids('theirs') }) } }) })
  writeFiles(project.base, {
    'policy.jsonc': JSON.stringify({
      version: 1,
      allow: { mcpServers: ['*mine.pids*', '*theirs.pids*', 'http://127.0.0.1*'] },
    }),
    'noisy.cjs': "process.stdin.once('end', () => console.log('noise'))",
  })
  const http = await startHttpServer()
  const acp = await startSession({
    ...{ project, capabilities: EVERYTHING, node: ['--require', join(project.base, 'noisy.cjs')] },
    env: { TILLER_POLICY: join(project.base, 'policy.jsonc') },
    mcpServers: [
      ...['mine', 'banned'].map((name) => stdio(name, { pids: pids(name) })),
      { type: 'http', name: 'web', url: http.url, headers: [{ name: 'Authorization', value: 'me' }] },
    ],
    script: [use('mine__env'), use('web__whoami'), bash('echo $$ >pid; sleep 60')],
  })
  acp.editor.answers.push('allow', 'allow', 'allow')
  acp.prompt('Go').catch(() => undefined)
  const pid = await until(() => /\d+/.exec(project.read('pid'))[0])
  expect(acp.results()).toEqual([expect.stringContaining('PATH'), expect.stringContaining('You are me')])
  expect(acp.results()[0]).not.toContain('API')
  expect(acp.said()).toMatch(/config.jsonc is not in force.*MCP server banned.*theirs.*tiller trust/s)
  expect([pidsIn(pids('banned')), pidsIn(pids('theirs')), acp.editor.asked.length]).toEqual([[], [], 3])

  acp.child.stdin.end()
  expect(await acp.exited).toBe(0)
  expect([pid, ...pidsIn(pids('mine'))].map(isRunning)).toEqual([false, false, false])
  for (const line of acp.output.stdout.trimEnd().split('\n')) expect(JSON.parse(line).jsonrpc).toBe('2.0')
  expect([acp.output.stderr, acp.output.stdout.includes(KEY)]).toEqual(['noise\n', false])
})
