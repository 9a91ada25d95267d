// Installs the dependencies if they are missing or stale. It runs before they exist, so it uses only Node's built-ins.
import { execSync } from 'node:child_process'
import { statSync } from 'node:fs'
import { join } from 'node:path'

const root = join(import.meta.dirname, '..')
/** @param {string} path */
const modified = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0

// npm writes this file last, so an interrupted install also counts as missing.
if (modified('node_modules/.package-lock.json') < modified('package-lock.json')) {
  execSync('npm ci --include=dev --no-audit --no-fund', { cwd: root, stdio: 'inherit' })
}
