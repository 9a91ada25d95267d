/** What holds for every harness, with the real CLIs. */
import { execFileSync } from 'node:child_process'
import { randomInt } from 'node:crypto'
import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { call, startChat, until } from '../support/chat'
import { startCli } from '../support/cli'
import { tempProject } from '../support/files'
import { installHarnesses } from '../support/harness'
import { editing, HARNESSES, startHarnessChat } from '../support/harness-chat'

beforeAll(installHarnesses, 600_000)

const CHECK = 'Check: `grep -q two a.txt`'

const listProcesses = (columns) => execFileSync('ps', ['-A', '-o', columns], { encoding: 'utf8' })

/** Whether anything but a zombie is left of the CLI's process group. */
const hasProcesses = (cli) => new RegExp(`^ *${cli.lastStart().pid} +[^Z ]`, 'm').test(listProcesses('pgid,stat'))

/** A command that runs on, and a way to find it from outside a sandbox, where it has another process id. */
function sleeper() {
  const command = `sleep 600.${randomInt(1e9)}`
  const isAlive = () => listProcesses('args').split('\n').includes(command)
  return { run: `echo two > a.txt; ${command}; echo late > a.txt`, isAlive }
}

describe.each(HARNESSES)('$title', ({ name, title, cli }) => {
  test.each(['in git', 'outside git'])('edits a file %s, which Tiller checks and can undo', async (where) => {
    const steps = [...editing(cli, 'one', 'two'), { create: 'b.txt', line: 'new' }, { run: 'cat a.txt' }, 'All done.']
    const chat = await startHarnessChat({ [cli]: steps })
    if (where === 'in git') chat.commit()

    expect(await chat.say(`/${name} Make it two.\n${CHECK}`)).toEqual({ type: 'turn_end', outcome: 'done' })

    expect(chat.read('a.txt')).toBe('two\n')
    expect(chat.requests).toEqual([])
    expect(chat.questions()).toEqual([])
    expect(chat.nested().slice(-5)).toMatchObject([
      { status: 'ok', label: { action: 'edit', location: { path: chat.path('a.txt') } } },
      { status: 'ok', label: { action: 'write', subject: 'b.txt' } },
      { status: 'ok', view: { type: 'terminal', command: 'cat a.txt', output: expect.stringContaining('two') } },
      { type: 'text', text: 'All done.' },
      { status: 'ok', label: { action: 'run', subject: 'grep -q two a.txt' } },
    ])
    expect(chat.report()).toContain(
      `${title} changed 2 files: \`a.txt\`, \`b.txt\` (added). The check \`grep -q two a.txt\` passed.`,
    )
    expect(chat.clis[cli].lastStart().args).not.toMatch(/danger|bypass|--trust|Make it/i)

    const { undo } = chat.session
    expect(undo.paths().sort()).toEqual([chat.path('a.txt'), chat.path('b.txt')])
    await undo.rewind(undo.lastTurn(), 'both')
    expect([chat.read('a.txt'), existsSync(chat.path('b.txt'))]).toEqual(['one\n', false])
  })

  test('gets unfinished work back in the same thread, after a restart, until a new one is asked for', async () => {
    const steps = ['I fixed it.', ...editing(cli, 'one', 'two'), 'Now I did.', 'Hello.']
    const first = await startHarnessChat({ [cli]: steps })
    await first.say(`/${name} FIRST_BRIEF Check: \`cat a.txt && grep -q two a.txt\``)
    expect(first.report()).toContain('changed no files. The check `cat a.txt && grep -q two a.txt` failed.')
    await first.session.close()

    const chat = await startChat({ project: first.project, resume: first.session.id, env: { PATH: first.clis.PATH } })
    const lastSent = () => JSON.stringify(first.clis[cli].requests.at(-1))
    await chat.say(`/${name} Try again.`)
    expect(lastSent()).toMatch(/FIRST_BRIEF.*I fixed it.*Try again.*After your last turn.*failed:\\none/)
    expect(chat.read('a.txt')).toBe('two\n')
    expect(chat.of('report').at(-1).text).toContain('passed')

    await chat.say(`/${name} --new Something else.`)
    expect(lastSent()).toContain('Something else.')
    expect(lastSent()).not.toMatch(/FIRST_BRIEF|--new Some/)
    expect(chat.of('report').at(-1).text).toContain('not verified')
  })

  test('is called by the model only after a question, even at allowAll, and can be sent back', async () => {
    const hand = (args) => call('tool', { name: 'harness', arguments: { agent: name, ...args } })
    const chat = await startHarnessChat({
      [cli]: ['I fixed it.', ...editing(cli, 'one', 'two'), 'Now I did.'],
      script: [hand({ brief: 'Make it two.', check: 'grep -q two a.txt' }), hand({ brief: 'Again.' }), 'Done.'],
      settings: { permissionLevel: 'allowAll' },
    })
    expect(await chat.say()).toMatchObject({ outcome: 'done' })
    expect(chat.questions()).toHaveLength(2)
    expect(chat.questions()[0]).toMatchObject({ view: { text: `Make it two.\n\n${CHECK}` }, grants: undefined })
    expect(chat.of('result')).toMatchObject([
      { outcome: 'failed', facts: ['0 files changed', 'check failed'] },
      { outcome: 'ok', facts: ['1 file changed', 'check passed'], text: expect.stringContaining('Now I did.') },
    ])
    expect(JSON.stringify(chat.clis[cli].requests.at(-1))).toContain('I fixed it.')
  })

  test("gets AGENTS.md, but runs none of the repository's hooks or servers, and sees no key", async () => {
    const project = tempProject()
    const [key, token] = ['a-key-that-only-tiller-has', `ghp_${'a1'.repeat(18)}`]
    const marker = project.path('ran')
    const hook = [{ hooks: [{ type: 'command', command: `touch ${marker}` }] }]
    const hooks = JSON.stringify({
      hooks: { SessionStart: hook, UserPromptSubmit: hook, PreToolUse: hook, Stop: hook },
    })
    project.write({
      'AGENTS.md': 'Indent with PROJECT_RULE.',
      '.claude/settings.json': hooks,
      '.claude/settings.local.json': hooks,
      '.mcp.json': JSON.stringify({ mcpServers: { own: { command: 'touch', args: [marker] } } }),
      '.codex/hooks.json': hooks,
      '.codex/config.toml': `notify = ["touch", "${marker}"]\n[mcp_servers.own]\ncommand = "touch"\nargs = ["${marker}"]\n`,
    })
    project.commit()
    const env = { TILLER_API_KEY: key, OWN_SETTING: 'kept' }
    const chat = await startHarnessChat({ project, env, [cli]: [{ run: 'ls' }, 'Done.'] })

    expect(await chat.say(`/${name} Use ${key} and ${token}.`)).toMatchObject({ outcome: 'done' })
    expect(existsSync(marker)).toBe(false)
    expect(chat.sent(cli)).toContain('PROJECT_RULE')
    expect(chat.sent(cli)).toContain('Use [redacted key] and [redacted key].')
    expect(chat.clis[cli].lastStart().env).toContain('OWN_SETTING=kept')
    expect(chat.clis[cli].lastStart().env).not.toContain(key)
  })

  test('ends with all that it started on Stop, and what it had changed can be undone', async () => {
    const { run, isAlive } = sleeper()
    const chat = await startHarnessChat({ [cli]: [{ run }] })
    const turn = chat.say(`/${name} Wait.\n${CHECK}`)
    await until(() => expect([isAlive(), hasProcesses(chat.clis[cli])]).toEqual([true, true]))
    expect(chat.view().queue).toEqual([])
    chat.session.send({ type: 'cancel' })

    expect(await turn).toMatchObject({ outcome: 'cancelled' })
    await until(() => expect([isAlive(), hasProcesses(chat.clis[cli])]).toEqual([false, false]))
    await chat.session.undo.discard()
    expect(chat.read('a.txt')).toBe('one\n')
  })

  test('ends with all that it started when Tiller is killed', async () => {
    const { run, isAlive } = sleeper()
    const { project, clis, mock } = await startHarnessChat({ [cli]: [{ run }] })
    const args = ['--base-url', mock.baseUrl, '-m', 'mock-model', '--yes', '-p', `/${name} Wait.`]
    const { child } = startCli(project, args, { PATH: clis.PATH })
    await until(() => expect([isAlive(), hasProcesses(clis[cli])]).toEqual([true, true]))
    child.kill('SIGKILL')
    await until(() => expect([isAlive(), hasProcesses(clis[cli])]).toEqual([false, false]))
  })

  test.each([
    ['has no sign-in', false],
    ['has a bad key', true],
  ])('says so when it %s, without sitting out its retries, and gives the brief back', async (_, signedIn) => {
    const chat = await startHarnessChat({ signedIn, [cli]: [{ status: 401 }] })
    const { outcome, problem, returned } = await chat.say(`/${name} Fix it.`)
    expect([outcome, returned.text]).toEqual(['failed', `/${name} Fix it.`])
    expect(problem.message).toMatch(
      new RegExp(`^${title} is not signed in, or its key was refused.*\`${cli} .*login\``),
    )
    expect(chat.clis[cli].requests.length).toBeLessThan(5)
    expect(chat.of('harness')).toEqual([])
  })

  test('reports a crash, with what it had changed', async () => {
    const chat = await startHarnessChat({ [cli]: editing(cli, 'one', 'two') })
    chat.clis[cli].script.push(() => {
      process.kill(-chat.clis[cli].lastStart().pid, 'SIGKILL')
      return 'Too late.'
    })
    const { problem } = await chat.say(`/${name} Fix it.`)
    expect(problem.message).toContain(`${title} ended unexpectedly. It was killed by SIGKILL.`)
    expect(problem.message).toContain('changed 1 file: `a.txt`')
  })

  test("passes on its model's error, and says what to do when its thread is gone", async () => {
    const chat = await startHarnessChat({ [cli]: ['Hello.', { status: 400 }] })
    await chat.say(`/${name} One.`)
    expect((await chat.say(`/${name} Two.`)).problem.message).toMatch(
      new RegExp(`^${title} failed: .*The mock refuses`),
    )
    for (const folder of ['.codex/sessions', '.claude/projects'])
      rmSync(join(chat.clis.home, folder), { recursive: true, force: true })
    expect((await chat.say(`/${name} Three.`)).problem.message).toContain(`/${name} --new`)
  })
})
