import { chmodSync, existsSync, mkdirSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { hasRepository } from '../../src/node/worktrees'
import { writeFiles } from '../support/files'
import { contents, lines, repository, signal } from '../support/worktrees'

test('a repository is one that does not ignore the folder', async () => {
  const user = repository({ '.gitignore': 'out/\n', 'out/x/y': '', 'src/x': '' })
  const folders = [user.root, user.path('src'), user.path('out'), user.path('out/x'), user.path('.git'), user.base]
  expect(await Promise.all(folders.map(hasRepository))).toEqual([true, true, false, false, false, false])
})

test('starts from the uncommitted work, changes none of it, runs no hook and says what it left out', async () => {
  const user = repository({ a: 'a', b: 'b', c: 'c', '.gitignore': 'secret' })
  user.write({ a: 'staged', secret: 'x', 'new *': 'new', big: '', 'nested/x': 'x' })
  user.git('add', 'a')
  user.git('init', '-q', 'nested')
  user.write({ b: 'unstaged' })
  rmSync(user.path('c'))
  for (const hook of ['post-checkout', 'reference-transaction', 'post-index-change']) {
    user.write({ [`.git/hooks/${hook}`]: `#!/bin/sh\ntouch ${user.base}/hooked` })
    chmodSync(user.path(`.git/hooks/${hook}`), 0o755)
  }
  truncateSync(user.path('big'), 21e6)
  const before = user.state()
  const env = { ...user.env, GIT_DIR: user.path('nested/.git'), GIT_INDEX_FILE: user.path('.git/index') }
  const task = await user.start({ env })
  expect(Object.keys(contents(task.root))).toEqual(['.gitignore', 'a', 'b', 'new *'])
  expect([task.read('a'), task.read('b')]).toEqual(['staged', 'unstaged'])
  expect(task.remarks.join()).toMatch(/big \(untracked, and 21 MB\).*nested\/ \(a repository/)
  expect(await task.tree.changes()).toEqual([])
  expect(JSON.stringify(user.state()) === JSON.stringify(before)).toBe(true)
  expect(existsSync(join(user.base, 'hooked'))).toBe(false)
})

test('opens that start together share a snapshot, and a later one takes its own', async () => {
  const user = repository()
  const env = user.intercepting(`case "$*" in *write-tree*) printf x >> ${user.base}/snapshots; esac`)
  await Promise.all(['t1', 't2', 't3', 't4'].map((slug) => user.start({ slug, env })))
  expect(user.read('../snapshots')).toBe('x')
  user.write({ a: 'later' })
  expect((await user.start()).read('a')).toBe('later')
})

test('lists, shows, commits and reverts changes from a subfolder', async () => {
  const user = repository({ 'app/a': 'one\n', 'app/gone': 'x\n', top: 'top\n' })
  const task = await user.start({ project: user.path('app') })
  task.write({ a: 'two\nthree\n' })
  expect(await task.tree.commit('First')).toBe(task.git('rev-parse', 'HEAD').trim())
  expect(await task.tree.commit('Again')).toBeUndefined()
  task.write({ 'n[e]w': 'n\n', new: 'n\n', '../top': 'changed\n' })
  rmSync(task.path('gone'))
  await task.tree.revert(['n[e]w'])
  expect(await task.tree.changes()).toEqual([
    { path: 'a', kind: 'modified', added: 2, removed: 1 },
    { path: 'gone', kind: 'deleted', added: 0, removed: 1 },
    { path: 'new', kind: 'added', added: 1, removed: 0 },
    { path: '../top', kind: 'modified', added: 1, removed: 1 },
  ])
  expect(String(await task.tree.original('a'))).toBe('one\n')
  expect(await task.tree.original('new')).toBeUndefined()
  expect(await task.tree.patch()).toContain('-one\n+two')
  await expect(task.tree.revert([user.path('top')])).rejects.toThrow('outside the worktree')
  await task.tree.revert()
  expect(task.git('status', '--porcelain')).toBe('')
  expect(await task.merge()).toMatchObject({ committed: ['a'] })
})

test('what a set-up leaves is never the task’s work, and removal follows no link', async () => {
  const user = repository({ a: lines('a'), lock: 'old', '.gitignore': 'node_modules/\n', 'node_modules/x': 'x' })
  let runs = 0
  const setUp = async (root) => {
    writeFiles(root, { lock: 'new' })
    if (++runs === 1) throw new Error('Offline')
    symlinkSync(user.path('node_modules'), join(root, 'node_modules'))
  }
  await expect(user.start({ setUp })).rejects.toThrow('Offline')
  await user.start({ setUp })
  const task = await user.start({ setUp })
  expect([runs, await task.tree.changes()]).toEqual([2, []])
  task.write({ a: lines('a', { 1: 'task' }) })
  user.write({ other: 'x' })
  expect(await task.tree.catchUp()).toEqual([])
  expect(task.read('node_modules/x')).toBe('x')
  expect(await task.merge()).toMatchObject({ committed: ['a'], uncommitted: [] })
  expect(await task.tree.remove()).toBeUndefined()
  expect([user.read('lock'), user.read('node_modules/x'), user.status()]).toEqual(['old', 'x', '?? other\n'])
})

test('repairs a lost link, registration or folder, and never acts on an outer repository', async () => {
  const user = repository()
  user.git('init', '-q', user.base)
  const task = await user.start()
  task.write({ kept: 'x' })
  rmSync(task.path('.git'))
  await expect(user.start({ slug: 'inner', project: task.root })).rejects.toThrow('finds no repository')
  await user.worktree().commit('Kept')
  expect(task.git('log', '-1', '--format=%s')).toBe('Kept\n')
  task.write({ loose: 'x' })
  rmSync(user.path('.git/worktrees'), { recursive: true })
  expect((await user.worktree().changes()).map(({ path }) => path)).toEqual(['kept', 'loose'])
  rmSync(task.root, { recursive: true })
  expect((await user.start()).read('kept')).toBe('x')
  rmSync(task.path('.git'))
  mkdirSync(task.path('.git'))
  await expect(task.tree.revert()).rejects.toThrow('a repository of its own')
})

test('refuses a branch that is not its own, a bad name and an old git', async () => {
  const user = repository()
  user.git('branch', 'tiller/task')
  await expect(user.start()).rejects.toThrow('already exists')
  expect(await user.worktree().remove({ discard: true })).toBeUndefined()
  expect(user.git('branch', '--list', 'tiller/*')).toContain('tiller/task')
  const taken = await user.start({ slug: 'taken' })
  taken.git('checkout', '-q', '--detach')
  user.write({ 'sub/x': '' })
  await expect(user.worktree('taken', user.path('sub')).remove({ discard: true })).rejects.toThrow('in use')
  expect(() => user.worktree('../x')).toThrow('cannot name')
  const env = user.intercepting('case "$*" in *version) echo git version 2.9.1; exit; esac')
  await expect(user.worktree('old', user.root, env).open({ signal })).rejects.toThrow('git 2.38 or later')
})

test('keeps unmerged work unless told, and a ref to it even then', async () => {
  const user = repository({ a: 'a', '.gitignore': '*.log' })
  const task = await user.start()
  task.write({ 'x.log': 'x' })
  expect(await task.tree.remove({ written: [task.path('x.log')] })).toContain('x.log (ignored)')
  task.write({ a: 'on the branch' })
  task.git('commit', '-qam', 'On the branch')
  task.git('checkout', '-q', '--detach', 'main')
  expect(await task.tree.remove()).toContain('unmerged commits')
  task.git('commit', '-q', '--allow-empty', '-m', 'Detached')
  task.git('checkout', '-q', 'tiller/task')
  task.write({ untracked: 'u' })
  expect(await task.tree.remove()).toContain('unmerged changes in 2 files')
  expect(await task.tree.remove({ discard: true })).toBeUndefined()
  expect([existsSync(task.root), user.git('branch', '--list', 'tiller/*')]).toEqual([false, ''])
  expect(user.git('show', 'refs/tiller/task/last:untracked')).toBe('u')
  expect(user.git('log', '--format=%s', 'refs/tiller/task/last')).toMatch(/Detached/)
  await expect(task.tree.changes()).rejects.toThrow('no worktree')
})

test('reads the first version of its notes, and refuses a later one', async () => {
  const user = repository()
  await user.start()
  const notes = user.path('.git/worktrees/task/tiller.json')
  writeFileSync(notes, '{"version":1,"remarks":["Noted"],"isSetUp":true,"leavings":[]}')
  expect((await user.start({ setUp: () => Promise.reject() })).remarks).toEqual(['Noted'])
  writeFileSync(notes, '{"version":2}')
  await expect(user.start()).rejects.toThrow('newer Tiller')
})
