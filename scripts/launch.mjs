// Opens a packaged Tiller in a VS Code profile of its own, so that the user's own VS Code is left as it is.
import { execFileSync, execSync } from 'node:child_process'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { dirname, join } from 'node:path'
import { profileArguments, QUIET_SETTINGS, settingsFile, startCodeServer } from './code-server.mjs'
import { CACHE, findDesktopCode } from './programs.mjs'

/** The browser keeps API keys by origin, so the same port each time keeps them between runs. */
const USUAL_PORT = 8455

/**
 * @param {string} vsix
 * @param {string} folder
 */
export async function launch(vsix, folder) {
  const code = findDesktopCode()
  if (code) openDesktop(code, vsix, folder)
  else await serve(vsix, folder)
}

/** @param {string} name */
function prepareProfile(name) {
  const profile = join(CACHE, 'profiles', name)
  const settings = settingsFile(profile)
  mkdirSync(dirname(settings), { recursive: true })
  if (!existsSync(settings)) writeFileSync(settings, JSON.stringify(QUIET_SETTINGS, null, 2))
  return profile
}

/**
 * @param {string} code
 * @param {string} vsix
 * @param {string} folder
 */
function openDesktop(code, vsix, folder) {
  const profile = profileArguments(prepareProfile('desktop'))
  /** @param {string[]} args */
  const run = (...args) => {
    // On Windows `code` is a batch file, which only a shell can run.
    if (process.platform === 'win32') execSync(`"${[code, ...profile, ...args].join('" "')}"`, { stdio: 'inherit' })
    else execFileSync(code, [...profile, ...args], { stdio: 'inherit' })
  }
  run('--install-extension', vsix, '--force')
  run('--new-window', '--disable-workspace-trust', folder)
  console.log('\nVS Code is opening on a sample project. Click Tiller in the activity bar.')
}

/**
 * @param {string} vsix
 * @param {string} folder
 */
async function serve(vsix, folder) {
  const port = (await isFree(USUAL_PORT)) ? USUAL_PORT : 0
  const { url, password, stop } = await startCodeServer({ profile: prepareProfile('browser'), vsix, port })
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, stop)
  console.log(`
VS Code is running on a sample project. Open it in a browser, and click Tiller in the activity bar.

  Address   ${url}/?folder=${encodeURI(folder)}
  Password  ${password}

Press Ctrl+C to stop.`)
}

/**
 * @param {number} port
 * @returns {Promise<boolean>}
 */
function isFree(port) {
  return new Promise((resolve) => {
    const probe = createServer().once('error', () => resolve(false))
    probe.listen(port, '127.0.0.1', () => probe.close(() => resolve(true)))
  })
}
