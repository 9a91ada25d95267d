/** What the engine relies on in a `Workspace`. VS Code's needs an editor, and is covered by test/e2e/editor.spec.ts. */
import { chmodSync, lstatSync, statSync, symlinkSync } from 'node:fs'
import { agent } from '@agentclientprotocol/sdk'
import fc from 'fast-check'
import { describe, expect, onTestFinished, test } from 'vitest'
import { clientWorkspace } from '../../src/acp/workspace'
import { FileChanged, readText, writeText } from '../../src/core/files'
import { diskWorkspace } from '../../src/node/disk-workspace'
import { openShell } from '../../src/wiring/processes'
import { EVERYTHING, KEY, mockEditor } from '../support/acp'
import { until } from '../support/chat'
import { isRunning, PNG, tempProject } from '../support/files'

const WORKSPACES = {
  'the disk': (disk) => ({ workspace: disk }),
  'an ACP client': (disk, env) => {
    const editor = mockEditor(env)
    const { client } = agent().connect(editor.app)
    const peer = { client, capabilities: EVERYTHING, sessionId: 'one' }
    return { editor, workspace: clientWorkspace(disk, peer, { settings: () => ({}), onTerminal: () => undefined }) }
  },
}

function open(name, files) {
  const project = tempProject(files)
  const env = { ...project.env, OPENAI_API_KEY: KEY }
  const { workspace, editor } = WORKSPACES[name](diskWorkspace([project.root], openShell({ settings: {} }, env)), env)
  onTestFinished(() => workspace.shell.close())
  function start(command, cwd = project.root) {
    const run = { output: '' }
    run.process = workspace.shell.start(command, cwd, (text) => Object.assign(run, { output: run.output + text }))
    return run
  }
  async function run(command, cwd) {
    const started = start(command, cwd)
    return { ...(await started.process.exited), output: started.output }
  }
  async function replace(file, from, to) {
    const before = await readText(workspace, project.path(file))
    return writeText(workspace, project.path(file), before, before.text.replace(from, to))
  }
  return { ...project, workspace, editor, start, run, replace }
}

const pidOf = (run) => until(() => /^\d+(?=\n)/.exec(run.output)[0])

describe.each(Object.keys(WORKSPACES))('%s', (name) => {
  test('tells files from folders and from nothing, and lists and searches what is not ignored', async () => {
    const { workspace, path, root } = open(name, { 'src/a.txt': 'x\nhit\n', 'out.log': 'hit\n', '.gitignore': '*.log' })
    expect(await workspace.stat(path('src/a.txt'))).toEqual({ kind: 'file', size: 6 })
    expect((await workspace.stat(path('src'))).kind).toBe('folder')
    expect(await workspace.stat(path('src/a.txt/b'))).toBeUndefined()
    expect((await workspace.listFiles([root])).sort()).toEqual([path('.gitignore'), path('src/a.txt')])
    const found = await workspace.search(
      { pattern: 'hit', paths: [root], accepts: () => true },
      new AbortController().signal,
    )
    expect(found).toEqual({ matches: [{ path: path('src/a.txt'), line: 2, text: 'hit' }], incomplete: false })
  })

  test('gives back exactly the bytes that were written', async () => {
    const { workspace, path, bytes } = open(name)
    const pieces = fc.array(fc.constantFrom('a', '\n', '\r\n', '\r', '\ufeff', 'é', '😀', '\0'))
    const contents = fc.oneof(
      pieces.map((parts) => Buffer.from(parts.join(''))),
      fc.uint8Array().map(Buffer.from),
    )
    const holds = fc.asyncProperty(contents, async (content) => {
      await workspace.writeBytes(path('new/folder/file'), content)
      expect(bytes('new/folder/file')).toEqual(content)
      expect(Buffer.from(await workspace.readBytes(path('new/folder/file')))).toEqual(content)
    })
    await fc.assert(holds, { seed: 12, numRuns: 100, examples: [[PNG]] })
  })

  test.each([
    ['a byte order mark and mixed line ends', (word) => Buffer.from(`\ufeffone\r\n${word}\nthree\r\n`)],
    ['UTF-16', (word) => Buffer.from(`\ufeffone\r\n${word}\r\n`, 'utf16le')],
    ['Windows-1252', (word) => Buffer.from(`café déjà vu\n${word}\n`, 'latin1')],
  ])('an edit keeps %s', async (_, saved) => {
    const { replace, bytes } = open(name, { 'a.txt': saved('two') })
    const { before } = await replace('a.txt', 'two', 'deux')
    expect([Buffer.from(before), bytes('a.txt')]).toEqual([saved('two'), saved('deux')])
  })

  test('a write follows links, keeps the mode, and overwrites no newer change', async () => {
    const { workspace, path, read, replace, write } = open(name, { 'run.sh': 'old\n' })
    chmodSync(path('run.sh'), 0o755)
    symlinkSync('run.sh', path('link'))
    const stale = await readText(workspace, path('run.sh'))
    await replace('link', 'old', 'new')
    expect([read('run.sh'), statSync(path('run.sh')).mode & 0o777]).toEqual(['new\n', 0o755])
    expect([lstatSync(path('link')).isSymbolicLink(), await workspace.realPath(path('link'))]).toEqual([
      true,
      path('run.sh'),
    ])
    write({ 'run.sh': 'theirs\n' })
    await expect(writeText(workspace, path('run.sh'), stale, 'mine\n')).rejects.toThrow(FileChanged)
  })

  test('a command gives both streams, its code and its last folder, and has neither input nor keys', async () => {
    const { run, path } = open(name, { 'a b/c/file': '' })
    const result = await run('cd c; echo "é[$OPENAI_API_KEY]"; cat; echo err >/dev/stderr; exit 3', path('a b'))
    expect(result).toEqual({ code: 3, cwd: path('a b/c'), output: 'é[]\nerr\n' })
  })

  test('long output arrives whole', async () => {
    const { output } = await open(name).run('seq 400000')
    expect(output === `${Array.from({ length: 400_000 }, (_, index) => index + 1).join('\n')}\n`).toBe(true)
  })

  test('killing ends a flood and all that it started', async () => {
    const run = open(name).start('sleep 60 & echo $!; yes')
    const pid = await pidOf(run)
    await run.process.kill()
    expect([isRunning(pid), run.process.isAlive()]).toEqual([false, false])
    expect((await run.process.exited).code).not.toBe(0)
  })

  test('what a command leaves behind runs until the shell is closed', async () => {
    const { start, workspace } = open(name)
    const runs = ['sleep 60 & echo $!', 'sleep 60 >/dev/null 2>&1 & echo $!'].map((command) => start(command))
    const pids = await Promise.all(runs.map(pidOf))
    for (const { process } of runs) expect([(await process.exited).code, process.isAlive()]).toEqual([0, true])
    expect(pids.map(isRunning)).toEqual([true, true])
    await workspace.shell.close()
    expect(pids.map(isRunning)).toEqual([false, false])
  })
})

describe('only an ACP client', () => {
  test("an unsaved buffer is read and edited, in the file's own form", async () => {
    const { editor, path, read, replace } = open('an ACP client', { 'a.txt': '\ufeffone\r\n' })
    editor.buffers.set(path('a.txt'), 'one\ntyped\n')
    const { before } = await replace('a.txt', 'one', 'two')
    expect(Buffer.from(before).toString()).toBe('\ufeffone\r\ntyped\r\n')
    expect([read('a.txt'), editor.written]).toEqual(['\ufefftwo\r\ntyped\r\n', [path('a.txt')]])
  })

  test("a buffer that lags behind a command's change does not take it back", async () => {
    const { editor, path, workspace, write } = open('an ACP client', { 'a.txt': 'one\n' })
    editor.buffers.set(path('a.txt'), 'one\n')
    await readText(workspace, path('a.txt'))
    write({ 'a.txt': 'formatted\n' })
    expect((await readText(workspace, path('a.txt'))).text).toBe('formatted\n')
  })

  test('stopping the terminal in the editor ends the command', async () => {
    const { editor, start } = open('an ACP client')
    const run = start('sleep 60 & echo $!; wait')
    const pid = await pidOf(run)
    editor.terminals[0].child.kill('SIGKILL')
    expect([(await run.process.exited).code, isRunning(pid)]).toEqual([143, false])
    await until(() => expect(editor.terminals[0].isReleased).toBe(true))
  })
})
