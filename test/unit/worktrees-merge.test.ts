import { spawnSync } from 'node:child_process'
import { chmodSync, existsSync, readlinkSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { buildSync } from 'esbuild'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { PNG } from '../support/files'
import { contents, lines, repository } from '../support/worktrees'

test('from a clean start, the branch itself is merged: first a fast-forward, then a merge commit', async () => {
  const user = repository()
  const [one, two] = await Promise.all([user.start({ slug: 'one' }), user.start({ slug: 'two' })])
  one.write({ a: lines('a', { 1: 'one' }) })
  two.write({ a: lines('a', { 15: 'two' }) })
  await Promise.all([one.merge(), two.merge()])
  expect([user.read('a'), user.status()]).toEqual([lines('a', { 1: 'one', 15: 'two' }), ''])
  expect(user.git('branch', '--no-merged')).toBe('')
  expect(user.git('rev-list', '--merges', '--count', 'HEAD')).toBe('1\n')
  expect(await one.merge()).toEqual({ kind: 'nothing' })
})

test('commits are rebased off the snapshot, and dirty files stay uncommitted under any name', async () => {
  const user = repository({ a: lines('a'), b: lines('b'), c: lines('c'), d: lines('d') })
  user.write({ a: lines('a', { 1: 'MINE' }), c: lines('c', { 1: 'MINE' }), d: lines('d', { 1: 'settled' }) })
  user.git('add', 'a')
  const task = await user.start()
  task.write({ a: lines('a', { 1: 'MINE', 15: 'task' }), b: 'first' })
  task.git('commit', '-qam', 'First')
  task.git('mv', 'c', 'moved')
  task.write({ d: lines('d', { 1: 'settled', 15: 'task' }) })
  user.git('commit', '-qm', 'Settle', 'd')
  expect(await task.merge()).toMatchObject({ committed: ['b', 'd'], uncommitted: ['a', 'c', 'moved'] })
  expect(user.subjects()).toEqual(['Task', 'First', 'Settle', 'Commit'])
  expect(user.git('log', '-p')).not.toContain('MINE')
  expect([user.status(), user.git('show', ':a')]).toEqual(['MM a\n D c\n?? moved\n', lines('a', { 1: 'MINE' })])
  task.write({ b: 'second' })
  expect(await task.merge()).toMatchObject({ committed: ['b'], uncommitted: [] })
  expect(await task.tree.remove()).toBeUndefined()
})

test('a conflict changes nothing, and is resolved in the worktree', async () => {
  const user = repository()
  const task = await user.start()
  task.write({ a: lines('a', { 1: 'task' }), b: 'task' })
  user.write({ a: lines('a', { 1: 'MINE' }) })
  const before = user.state()
  expect(await task.merge()).toEqual({ kind: 'conflict', files: ['a'] })
  expect(await task.tree.catchUp()).toEqual(['a'])
  expect(task.read('a')).toMatch(/<{7} .*\nMINE\n={7}\ntask\n>{7}/)
  expect(await task.merge()).toEqual({ kind: 'conflict', files: ['a'] })
  expect(user.state()).toEqual(before)
  task.write({ a: lines('a', { 1: 'MINE and task' }) })
  expect(await task.merge()).toMatchObject({ committed: ['b'], uncommitted: ['a'] })
  expect(user.git('log', '-p')).not.toContain('MINE')
})

test('a task that leaves its starting point does not take the user’s work away', async () => {
  const user = repository()
  user.write({ a: 'MINE', untracked: 'MINE' })
  const task = await user.start()
  task.git('switch', '-qc', 'other', 'main')
  task.write({ b: 'task' })
  user.git('switch', '-qc', 'feature')
  expect(await task.merge()).toMatchObject({ committed: ['b'], uncommitted: [] })
  expect([user.status(), user.git('show', 'feature:b')]).toEqual([' M a\n?? untracked\n', 'task'])
})

test('merges binary files, modes, links, CRLF, odd names, and files that become folders', async () => {
  const user = repository({ run: 'x', private: 'x', file: 'x', 'folder/x': 'x', crlf: 'a\nb\n' })
  user.git('config', 'core.autocrlf', 'true')
  chmodSync(user.path('private'), 0o600)
  const task = await user.start()
  const odd = ' -é"\n*:'
  for (const name of ['file', 'folder']) rmSync(task.path(name), { recursive: true })
  task.write({ png: PNG, private: 'y', 'file/y': 'y', folder: 'y', crlf: 'a\r\nc\r\n', [odd]: 'odd' })
  chmodSync(task.path('run'), 0o755)
  symlinkSync('nowhere', task.path('link'))
  await task.merge()
  expect({ ...contents(user.root), private: '' }).toEqual({ ...contents(task.root), private: '' })
  expect([statSync(user.path('private')).mode & 0o777, readlinkSync(user.path('link'))]).toEqual([0o600, 'nowhere'])
  expect([user.git('show', 'HEAD:crlf'), user.status()]).toEqual(['a\nc\n', ''])
})

test('works before the first commit, and in another worktree', async () => {
  const user = repository({})
  user.write({ mine: 'MINE' })
  const outer = await user.start()
  const inner = await user.start({ slug: 'inner', project: outer.root })
  inner.write({ made: 'inner' })
  await inner.merge()
  expect(existsSync(user.path('made'))).toBe(false)
  await outer.merge()
  expect([user.git('ls-tree', '--name-only', 'HEAD'), user.status()]).toEqual(['made\n', '?? mine\n'])
  expect(user.subjects()).toEqual(['Task'])
})

test('whatever stops a merge leaves everything as it was', async () => {
  const user = repository()
  const task = await user.start()
  task.write({ a: 'task', b: 'task', 'new/x': 'task' })
  user.write({ '.git/info/exclude': 'new' })
  task.git('add', '-f', 'new')
  const refused = async (message, permit) => {
    const before = user.state()
    await expect(task.merge(permit)).rejects.toThrow(message)
    expect(user.state()).toEqual(before)
  }
  await refused('No', () => Promise.reject(new Error('No')))
  const obstacles = { 'new/x': 'overwrite', '.git/MERGE_HEAD': 'merge is in', '.git/index.lock': 'index.lock' }
  for (const [path, message] of Object.entries(obstacles)) {
    user.write({ [path]: 'MINE' })
    await refused(message)
    rmSync(user.path(path))
  }
  user.write({ '.git/refs/heads/main.lock': '' })
  await expect(task.merge()).rejects.toThrow('main.lock')
  expect([user.status(), user.read('a')]).toEqual(['', lines('a')])
  user.git('update-index', '--assume-unchanged', 'b')
  user.write({ b: 'hidden' })
  await refused('overwrite')
})

test('a save while the user is asked, or while files are written, is kept', async () => {
  const user = repository()
  const save = `[ -e ../saved ] || { touch ../saved; echo late >> b; }`
  const task = await user.start({ env: user.intercepting(`case "$*" in *checkout-index*) ${save}; esac`) })
  task.write({ a: lines('a', { 1: 'task' }), b: lines('b', { 1: 'task' }) })
  await expect(task.merge(async () => user.write({ a: lines('a', { 15: 'MINE' }) }))).rejects.toThrow('b changed')
  expect(user.read('a')).toBe(lines('a', { 15: 'MINE' }))
  expect(await task.merge()).toMatchObject({ committed: [], uncommitted: ['a', 'b'] })
  expect(user.read('a') + user.read('b')).toBe(
    `${lines('a', { 1: 'task', 15: 'MINE' })}${lines('b', { 1: 'task' })}late\n`,
  )
})

test.each([
  ['the files', `case "$GIT_INDEX_FILE $*" in " "*--index-info) KILL; esac`],
  ['the index', `case "$GIT_DIR $*" in *"/.git "*update-ref*) git diff --cached --quiet || KILL; esac`],
])('after kill -9 once %s changed, merging again finishes the job', async (_, script) => {
  const user = repository()
  user.write({ a: lines('a', { 1: 'MINE' }) })
  const task = await user.start()
  task.write({ a: `${task.read('a')}task\n`, b: 'task', new: 'task' })
  const program = `import { Worktree } from './src/node/worktrees'
    new Worktree(process.argv[2], process.env.TILLER_HOME, 'task', process.env).merge({ message: 'Task', permit() {} })`
  const outfile = join(user.base, 'merge.cjs')
  buildSync({ stdin: { contents: program, resolveDir: '.' }, bundle: true, platform: 'node', outfile })
  const env = user.intercepting(script.replace('KILL', () => '{ kill -9 $PPID; exit 1; }'))
  expect(spawnSync(process.execPath, [outfile, user.root], { env }).signal).toBe('SIGKILL')
  expect([user.read('b'), user.subjects()]).toEqual(['task', ['Commit']])
  expect(await task.merge()).toMatchObject({ committed: ['b', 'new'], uncommitted: ['a'] })
  expect([user.read('a'), user.status()]).toEqual([`${lines('a', { 1: 'MINE' })}task\n`, ' M a\n'])
  expect(user.subjects()).toEqual(['Task', 'Commit'])
})

test('the user’s work is never lost or committed, and a conflict changes no byte', async () => {
  const steps = (...kinds) =>
    fc.array(fc.tuple(fc.constantFrom(...kinds), fc.constantFrom('a', 'b', 'c', 'new'), fc.constantFrom(1, 7, 13)), {
      minLength: 1,
      maxLength: 3,
    })
  const [dirt, changes] = [steps('edit', 'stage', 'move', 'delete'), steps('edit', 'commit', 'move', 'delete')]
  const outcomes = new Set()
  const run = async (early, ofTask, late) => {
    const user = repository({ a: lines('a'), b: lines('b'), c: lines('c') })
    let count = 0
    const play = (side, mark, list) => {
      for (const [kind, name, at] of list) {
        const text = existsSync(side.path(name)) ? side.read(name) : undefined
        // A task may remove what it was given, so this one is kept from doing that.
        if (text && kind === 'delete' && !text.includes('MINE')) rmSync(side.path(name))
        else if (text && kind === 'move') renameSync(side.path(name), side.path(`${name}-${count++}`))
        else side.write({ [name]: (text ?? lines(name)).replace(`line ${at}\n`, `$&${mark}${count++};\n`) })
        if (kind === 'stage' || kind === 'commit') side.git('add', '-A')
        if (kind === 'commit') side.git('commit', '-qm', 'Step')
      }
    }
    const marks = (folder, mark) => JSON.stringify(contents(folder)).match(new RegExp(`${mark}\\d+;`, 'g')) ?? []
    play(user, 'MINE', early)
    const task = await user.start()
    play(task, 'TASK', ofTask)
    play(user, 'MINE', late)
    const [before, mine, staged] = [user.state(), marks(user.root, 'MINE'), user.git('diff', '--cached')]
    const { kind } = await task.merge()
    outcomes.add(kind)
    if (kind !== 'merged') return void expect(user.state()).toEqual(before)
    expect(marks(user.root, 'MINE').sort()).toEqual(mine.sort())
    expect(marks(user.root, 'TASK').sort()).toEqual(marks(task.root, 'TASK').sort())
    expect(user.git('log', '-p', '-m')).not.toContain('MINE')
    expect(user.git('diff', '--cached')).toBe(staged)
  }
  await fc.assert(fc.asyncProperty(dirt, changes, dirt, run), { seed: 20270102, numRuns: 12 })
  expect([...outcomes]).toEqual(expect.arrayContaining(['merged', 'conflict']))
})
