// `npm start`: packages Tiller, and opens it in VS Code on a temporary copy of the sample project.
import './install.mjs'
import { execSync } from 'node:child_process'
import { cpSync, mkdtempSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

const root = join(import.meta.dirname, '..')

try {
  execSync('npm run --silent package', { cwd: root, stdio: 'inherit' })
  const folder = join(mkdtempSync(join(tmpdir(), 'tiller-')), 'sample')
  cpSync(join(root, 'media', 'sample'), folder, { recursive: true })
  // Imported late, because it needs packages that may only just have been installed.
  const { launch } = await import('./launch.mjs')
  await launch(join(root, 'tiller.vsix'), folder)
} catch (error) {
  console.error(`\n${error instanceof Error ? error.message : error}`)
  process.exitCode = 1
}
