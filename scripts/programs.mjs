// Finds the programs that `npm start` and the tests need, and installs those that are missing.
import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { chromium } from '@playwright/test'
import which from 'which'

export const CACHE = join(homedir(), '.cache', 'tiller')

const CODE_SERVER = 'code-server=4.114'
const GET_MICROMAMBA = 'bash <(curl -L https://micro.mamba.pm/install.sh)'

/** @param {string[]} candidates Names on PATH, or full paths. */
const firstProgram = (candidates) => candidates.map((name) => which.sync(name, { nothrow: true })).find(Boolean)

/**
 * @param {string} problem
 * @param {string} remedy
 */
const missing = (problem, remedy) => new Error(`${problem} Run this, then try again:\n\n  ${remedy}\n`)

/** @returns {string | undefined} The `code` command of a desktop VS Code that can open a window here. */
export function findDesktopCode() {
  const { DISPLAY, WAYLAND_DISPLAY, LOCALAPPDATA = '', ProgramFiles = '' } = process.env
  if (process.platform === 'linux' && !DISPLAY && !WAYLAND_DISPLAY) return undefined
  const code = firstProgram([
    'code',
    '/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code',
    join(LOCALAPPDATA, 'Programs/Microsoft VS Code/bin/code.cmd'),
    join(ProgramFiles, 'Microsoft VS Code/bin/code.cmd'),
  ])
  // In a remote window's terminal, `code` only relays to that window and cannot start a profile of its own.
  return code && !code.includes('remote-cli') ? code : undefined
}

/** @returns {[string, ...string[]]} The command that runs code-server. */
export function ensureCodeServer() {
  if (process.platform === 'win32') {
    throw missing(
      'code-server does not run on Windows: the tests need WSL, and `npm start` needs VS Code.',
      'winget install Microsoft.VisualStudioCode',
    )
  }
  const prefix = join(CACHE, 'code-server')
  // The package's own launcher takes whichever Node is on PATH, which may be too old for it.
  const node = join(prefix, 'bin/node')
  const entry = join(prefix, 'share/code-server/out/node/entry.js')
  const onPath = existsSync(entry) || findConda() ? undefined : firstProgram(['code-server'])
  if (onPath) return [onPath]
  ensureCondaPackage(CODE_SERVER, prefix, entry)
  return [node, entry]
}

const findConda = () => firstProgram(['micromamba', 'mamba', 'conda'])

/**
 * @param {string} spec A package of conda-forge, with its version.
 * @param {string} prefix
 * @param {string} file Exists once it is installed.
 */
export function ensureCondaPackage(spec, prefix, file) {
  if (existsSync(file)) return
  const conda = findConda()
  if (!conda) throw missing(`${spec} is missing, and so is micromamba, which installs it.`, GET_MICROMAMBA)
  const create = ['create', '--yes', '--prefix', prefix, '--override-channels', '-c', 'conda-forge']
  console.log(`Installing ${spec} into ${prefix}`)
  spawnSync(conda, [...create, spec, '--quiet'], { stdio: 'inherit' })
  if (!existsSync(file)) throw missing(`${spec} could not be installed.`, [conda, ...create, `'${spec}'`].join(' '))
}

const canUseApt = () => process.getuid?.() === 0 && existsSync('/etc/dpkg/origins/debian')

/** @param {string} packages */
const aptInstall = (packages) => `apt-get update -qq && apt-get install -y -qq --no-install-recommends ${packages}`

/**
 * @param {string} name
 * @param {string} command
 */
function runInstaller(name, command) {
  console.log(`Installing ${name}: ${command}`)
  spawnSync(command, { shell: true, stdio: 'inherit', env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } })
}

function findChromium() {
  const names = ['chromium', 'chromium-browser', 'google-chrome']
  return firstProgram([...names, chromium.executablePath()])
}

/** @returns {string} The path of a Chromium: TILLER_CHROMIUM if it is set. */
export function ensureChromium() {
  const found = process.env.TILLER_CHROMIUM || findChromium()
  if (found) return found

  // Ubuntu has apt-get too, but its Chromium is a snap, which does not install in a container.
  const useApt = canUseApt() && !existsSync('/etc/dpkg/origins/ubuntu')
  const install = useApt ? aptInstall('chromium fonts-dejavu-core') : 'npx playwright install chromium --no-shell'
  runInstaller('Chromium', install)
  const installed = findChromium()
  if (installed) return installed
  throw missing('Chromium could not be installed. TILLER_CHROMIUM can name one that you have.', install)
}

/** @returns {string} The path of `searx-run`, the search engine that the research workflows are tested with. */
export function ensureSearx() {
  const install = aptInstall('searx')
  if (!firstProgram(['searx-run']) && canUseApt()) runInstaller('searx', install)
  const found = firstProgram(['searx-run'])
  if (found) return found
  throw missing('The tests need searx, a package of Debian 12, which can be a container.', `sudo sh -c '${install}'`)
}
