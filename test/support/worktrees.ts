import { execFileSync } from 'node:child_process'
import { chmodSync, lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { Worktree } from '../../src/node/worktrees'
import { tempProject, writeFiles } from './files'

export const signal = new AbortController().signal

/** Twenty numbered lines, some of them replaced. */
export const lines = (name, replaced = {}) =>
  Array.from({ length: 20 }, (_, at) => `${replaced[at] ?? `${name} line ${at}`}\n`).join('')

/** Every file's mode and bytes. */
export function contents(folder, prefix = '') {
  const entries = readdirSync(folder).flatMap((name) => {
    const [file, path] = [join(folder, name), prefix + name]
    const stat = lstatSync(file)
    if (path === '.git') return []
    if (stat.isDirectory()) return Object.entries(contents(file, `${path}/`))
    return [[path, `${stat.mode} ${stat.isSymbolicLink() ? readlinkSync(file) : readFileSync(file, 'latin1')}`]]
  })
  return Object.fromEntries(entries)
}

export function repository(files = { a: lines('a'), b: lines('b') }) {
  const user = tempProject(files)
  if (Object.keys(files).length) user.commit()
  else user.git('init', '-q', '-b', 'main')
  const worktree = (slug = 'task', project = user.root, env = user.env) => new Worktree(project, user.home, slug, env)
  return {
    ...user,
    worktree,
    status: () => user.git('--no-optional-locks', 'status', '--porcelain'),
    subjects: () => user.git('log', '--format=%s').trim().split('\n'),
    /** All that a merge must leave alone unless it succeeds. */
    state: () => [contents(user.root), user.bytes('.git/index'), user.git('show-ref', '--head', 'main')],
    async start({ slug, project, env, setUp } = {}) {
      const tree = worktree(slug, project, env)
      const { root, remarks } = await tree.open({ signal, setUp })
      return {
        tree,
        root,
        remarks,
        path: (name) => join(root, name),
        read: (name) => readFileSync(join(root, name), 'utf8'),
        write: (more) => writeFiles(root, more),
        git: (...args) => user.git('-C', root, ...args),
        merge: (permit = async () => {}) => tree.merge({ message: 'Task', permit }),
      }
    },
    /** An environment in which a line of shell runs before each git command. */
    intercepting(script) {
      const git = execFileSync('which', ['git'], { encoding: 'utf8' }).trim()
      writeFiles(user.base, { 'bin/git': `#!/bin/sh\n${script}\nexec ${git} "$@"\n` })
      chmodSync(join(user.base, 'bin/git'), 0o755)
      return { ...user.env, PATH: `${join(user.base, 'bin')}:${user.env.PATH}` }
    },
  }
}
