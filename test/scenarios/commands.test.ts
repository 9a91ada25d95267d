import { readFileSync } from 'node:fs'
import { describe, expect, onTestFinished, test } from 'vitest'
import { findShell, outputEncoding } from '../../src/node/shell-dialects'
import { call, play, startChat, until } from '../support/chat'
import { isRunning, tempProject } from '../support/files'

const bash = (command, more) => call('bash', { command, ...more })
const job = (args) => call('tool', { name: 'job', arguments: args })

describe('bash', () => {
  test.each([
    ['echo out; echo err >&2; echo again', 'out\nerr\nagain'],
    ['echo one > /dev/stderr; echo two | tee /dev/stdout; sleep 0 & wait', 'one\ntwo\ntwo'],
    ['(exit 7)', '[Exit code 7.]'],
    ['set -e; false; echo no', '[Exit code 1.]'],
    ['for n in 1 2\ndo echo $n\ndone', '1\n2'],
    ['cat <<EOF\n\ttab!\nEOF', '\ttab!'],
    ['read line; echo "stdin: $?"', 'stdin: 1'],
    ["printf '\\033[31mred\\033[0m\\n10%%\\r50%%\\r100%%\\r\\n'", 'red\n100%'],
    ["printf '\\xe4\\xb8'; sleep 0.05; printf '\\x96'", '世'],
    ['test -e /dev/fd/63 || echo no spare pipe; :', 'no spare pipe'],
    ['true', '[No output.]'],
    ['echo "unclosed', expect.stringMatching(/line 1: unexpected EOF.*Exit code 2/s)],
  ])('%j', async (command, expected) => {
    expect((await play({}, [bash(command)])).results()).toEqual([expected])
  })

  test('keeps its folder between calls, and falls back if that goes', async () => {
    const chat = await play({ 'sub/a': '' }, [bash('cd sub; exit 0'), bash('ls; rm -r ../sub'), bash('pwd')])
    expect(chat.results()).toEqual(['[Working directory: sub]', 'a\n[Working directory: sub]', chat.root])
  })

  test('opens neither a pager nor an editor', async () => {
    const project = tempProject({ a: '' })
    project.commit()
    project.git('config', 'core.pager', 'sleep 600')
    project.git('config', 'core.editor', 'sleep 600')
    project.write({ a: 'line\n'.repeat(300) })
    const commit = 'git -c user.name=T -c user.email=t@example.com commit -a'
    const chat = await play({}, [bash('git --paginate diff'), bash(commit)], { project })
    expect(chat.results()).toEqual([expect.stringContaining('+line'), expect.stringMatching(/empty commit message/)])
  })

  test('a timeout ends the command and returns what it had printed', async () => {
    const chat = await play({}, [bash('echo $$; sleep 600', { timeout: 1 })])
    const [pid, remark] = chat.results()[0].split('\n')
    expect(remark).toBe('[Timed out after 1 s, and was stopped.]')
    expect(isRunning(pid)).toBe(false)
  })

  test('streams output while it runs', async () => {
    const chat = await startChat({ script: [bash('echo early; until [ -e go ]; do sleep 0.01; done'), 'Done.'] })
    const turn = chat.say()
    await until(() => expect(chat.view().items.at(-1)).toMatchObject({ status: 'running', live: 'early\n' }))
    chat.write({ go: '' })
    expect((await turn).outcome).toBe('done')
  })

  test('long output is cut to both ends, and the model can read the whole of it unasked', async () => {
    const saved = ({ messages }) => /whole output is in (.*)\]/.exec(messages.at(-1).content)[1]
    const readMiddle = (body) => call('read_file', { file_path: saved(body), offset: 150_000, limit: 1 })
    const chat = await play({}, [
      bash('node -e "for (let n = 1; n <= 300000; n++) console.log(String(n))" | cat'),
      readMiddle,
    ])
    expect(chat.results()).toEqual([
      expect.stringMatching(/^1\n2\n.*cut here.*\n300000$/s),
      expect.stringMatching(/^150000→150000/),
    ])
    expect(readFileSync(chat.of('result')[0].view.file, 'utf8').split('\n')).toHaveLength(300_001)
    expect(chat.of('question')).toHaveLength(1)
  })

  test("Tiller's keys reach neither a command, the log nor the model", async () => {
    const key = 'sk-test-0123456789abcdef'
    const steps = [
      bash('env'),
      call('read_file', { file_path: 'notes' }),
      call('write_file', { file_path: 'notes', content: '[redacted key]' }),
    ]
    const chat = await play({ notes: key }, steps, { env: { TILLER_API_KEY: key, DEEPSEEK_API_KEY: 'other' } })
    expect(chat.results()[0]).not.toMatch(/API_KEY/)
    expect(JSON.stringify([chat.requests, chat.session.history()])).not.toContain(key)
    expect(chat.read('notes')).toBe(key)
  })
})

test('a command with a NUL character is refused by name', async () => {
  const chat = await play({}, [bash('echo a\0b')])
  expect(chat.results()[0]).toContain('has a NUL character')
})

describe('background jobs', () => {
  test('can be read and stopped', async () => {
    const server =
      'echo $$ > pid; echo listening; until [ -e go ]; do sleep 0.01; done; echo request; touch served; sleep 600'
    const request = bash('touch go; until [ -e served ]; do sleep 0.01; done')
    const chat = await play({}, [
      bash(server, { background: true }),
      request,
      job({ id: 1 }),
      job({ id: 1, stop: true }),
      job({ id: 9 }),
    ])
    const [started, , read, stopped, unknown] = chat.results()
    expect(`${started}\n${read}`).toMatch(/listening.*request\n\[Still running\.\]$/s)
    expect(started).toContain('[Running as job 1.]')
    expect(chat.of('result')[0].facts).toEqual(['as job 1'])
    expect([stopped, unknown]).toEqual([expect.stringContaining('[Stopped.]'), expect.stringMatching(/no job 9/)])
    expect(isRunning(chat.read('pid'))).toBe(false)
  })

  test('can be waited for', async () => {
    const chat = await play({}, [
      bash('until [ -e go ]; do sleep 0.01; done; sleep 0.2; exit 3', { background: true }),
      bash('touch go'),
      job({ id: 1, wait: 600 }),
    ])
    expect(chat.results()[2]).toBe('[Exit code 3.]')
  })

  test('a process left behind does not hold up the call, and ends with the chat', async () => {
    const chat = await play({}, [bash('sleep 600 & echo $! > pid; echo ok')])
    expect(chat.results()).toEqual(['ok\n[What it started is still running, as job 1.]'])
    expect(isRunning(chat.read('pid'))).toBe(true)
    await chat.session.close()
    await until(() => expect(isRunning(chat.read('pid'))).toBe(false))
  })

  test('a daemon ends with a command that is cut short, and outlives one that finished', async () => {
    const daemon = (name) =>
      `node -p "c = child_process.spawn('sleep', ['600'], { detached: true, stdio: 'ignore' }); c.unref(); String(c.pid)" > ${name}`
    const hanging = (name) => bash(`${daemon(name)}; touch ${name}.up; sleep 600`, { background: true })
    const finishing = bash(`${daemon('free')}; until [ -e stopped.up -a -e left.up ]; do sleep 0.01; done`)
    const chat = await play({}, [hanging('stopped'), hanging('left'), finishing, job({ id: 1, stop: true })])
    onTestFinished(() => void process.kill(Number(chat.read('free'))))
    const running = () => ['stopped', 'left', 'free'].filter((name) => isRunning(chat.read(name)))
    await until(() => expect(running()).toEqual(['left', 'free']))
    await chat.session.close()
    await until(() => expect(running()).toEqual(['free']))
  })
})

describe('the choice of shell', () => {
  test('is named to the model', async () => {
    const chat = await play({}, [bash('echo $0')], { settings: { shell: '/bin/sh' } })
    expect(chat.requests[0].messages[0].content).toMatch(/, sh\. Date/)
    expect(chat.results()).toEqual(['/bin/sh'])
  })

  test('on Windows warns of what PowerShell 5.1 lacks, and asks every shell for UTF-8', () => {
    const powerShell = findShell('C:\\Windows\\System32\\WindowsPowerShell\\v1.0\\PowerShell.exe', 'win32')
    expect(powerShell.name).toMatch(/5\.1, which has no &&/)
    expect(powerShell.commandLine('dir').at(-1)).toMatch(/OutputEncoding = \[Text.UTF8Encoding\]/)
    const gitBash = findShell('C:\\Program Files\\Git\\bin\\bash.exe', 'win32')
    expect(gitBash.commandLine('ls').at(-1)).toContain('chcp.com 65001')
    expect(gitBash.name).toMatch(/never nul/)
  })

  test.each([
    [{ settings: { shellEncoding: 'GBK' } }, '世界'],
    [{ env: { LANG: 'zh_CN.GBK' } }, '世界'],
    [{ env: { LANG: 'zh_CN.GBK', LC_ALL: 'ja_JP.eucJP' } }, '弊順'],
    [{ env: { LANG: 'xx_XX.unheard-of' } }, '\ufffd\ufffd'],
  ])('with %j, output in a code page reads as %s', async (options, text) => {
    const chat = await play({}, [bash("printf '\\xca'; sleep 0.02; printf '\\xc0\\xbd\\xe7\\n'")], options)
    expect(chat.results()[0]).toContain(text)
  })

  test('keeps its code page if an encoding is set, and an unknown one is named', () => {
    for (const shell of ['powershell.exe', 'bash.exe']) {
      expect(findShell(shell, 'win32').commandLine('dir').at(-1)).toContain('PYTHONIOENCODING')
      expect(findShell(shell, 'win32', false).commandLine('dir').at(-1)).not.toMatch(/chcp|utf-?8/i)
    }
    expect(() => outputEncoding('klingon', {})).toThrow(/"klingon" is not supported. Set "shellEncoding"/)
  })

  test('that is unsupported or missing gets a clear error', async () => {
    expect(() => findShell('/usr/bin/fish')).toThrow(/fish" is not supported/)
    const chat = await play({}, [bash('true')], { settings: { shell: '/nowhere/bash' } })
    expect(chat.results()[0]).toMatch(/nowhere\/bash.*(ENOENT|No such file)/)
  })
})
