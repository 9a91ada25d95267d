import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { writeFiles } from './write-files'

export { writeFiles }

/** A project folder and a home for Tiller, side by side in a folder that goes when the test ends. */
export function tempProject(files = {}) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'tiller-test-')))
  onTestFinished(() => rmSync(base, { recursive: true, force: true, maxRetries: 5 }))
  const root = join(base, 'project')
  mkdirSync(root)
  writeFiles(root, files)
  const env = { PATH: process.env.PATH, HOME: base, TILLER_HOME: join(base, 'home'), GIT_CONFIG_NOSYSTEM: '1' }
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com']
  const git = (...args) =>
    execFileSync('git', [...identity, ...args], { cwd: root, env, encoding: 'utf8', stdio: 'pipe' })
  return {
    base,
    root,
    env,
    home: env.TILLER_HOME,
    git,
    commit() {
      git('init', '-q', '-b', 'main')
      git('add', '-A')
      git('commit', '-qm', 'Commit')
    },
    path: (name) => join(root, name),
    read: (name) => readFileSync(join(root, name), 'utf8'),
    bytes: (name) => readFileSync(join(root, name)),
    write: (more) => writeFiles(root, more),
  }
}

/** A zombie has ended, although it can still be signalled. */
export function isRunning(pid) {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid).trim()], { encoding: 'utf8', stdio: 'pipe' })
      .trim()
      .startsWith('Z')
  } catch {
    return false
  }
}

export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
)
