/** What VS Code and the system can tell of the installed extension. */
import assert from 'node:assert/strict'
import { readdirSync, statSync, utimesSync } from 'node:fs'
import { join, sep } from 'node:path'
import { sum } from './figures'
import { commandLine, privateBytes, processTree, residentBytes } from './memory'

/** VS Code's own figure, which covers loading the code and running `activate`. */
export async function activationMs(workbench) {
  await workbench.runCommand('Developer: Show Running Extensions')
  const row = workbench.page.locator('.runtime-extensions-editor .monaco-list-row', { hasText: 'Tiller' })
  const text = await row.locator('.activation-time', { hasText: /\d+ms/ }).textContent()
  await workbench.runCommand('View: Close All Editors')
  return Number(/(\d+)ms/.exec(text)[1])
}

const newest = (part) => processTree(process.pid).findLast((pid) => commandLine(pid).includes(part))

export const hostBytes = () => residentBytes(newest('--type=extensionHost'))

export const launcherBytes = () => privateBytes(newest('launcher.js'))

/** Notices which scripts are loaded from now on, by their access times. */
export function watchScripts(profile) {
  const extensions = join(profile, 'extensions')
  const scripts = readdirSync(extensions, { recursive: true })
    .filter((name) => name.startsWith('tiller.') && name.endsWith('.js'))
    .map((name) => join(extensions, name))
  for (const path of scripts) utimesSync(path, 0, statSync(path).mtime)

  return () => {
    const loaded = scripts.filter((path) => statSync(path).atimeMs > 0)
    assert.ok(loaded.length > 0, 'The file system of the temporary folder does not record access times.')
    const bytes = (paths) => sum(paths.map((path) => statSync(path).size))
    const webview = bytes(loaded.filter((path) => path.includes(`dist${sep}webview`)))
    return { extension: bytes(loaded) - webview, webview }
  }
}
