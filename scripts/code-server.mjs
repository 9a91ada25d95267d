// Runs VS Code in the browser, with Tiller installed, for `npm start` and the end-to-end tests.
import { execFileSync, spawn } from 'node:child_process'
import { createHash, randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { ensureCodeServer } from './programs.mjs'

/** Keeps welcome pages and VS Code's own chat out of the way. */
export const QUIET_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
  'extensions.ignoreRecommendations': true,
  'git.openRepositoryInParentFolders': 'never',
  'telemetry.telemetryLevel': 'off',
}

/** @param {string} profile The folder that holds one VS Code's settings and extensions. */
export function profileArguments(profile) {
  return ['--user-data-dir', join(profile, 'data'), '--extensions-dir', join(profile, 'extensions')]
}

/** @param {string} profile */
export const settingsFile = (profile) => join(profile, 'data', 'User', 'settings.json')

/**
 * Listens on loopback only, and behind a new password: whoever gets in has a shell.
 *
 * @param {{ profile: string, vsix: string, port?: number, env?: NodeJS.ProcessEnv }} options
 * @returns {Promise<{ url: string, password: string, stop(): Promise<void> }>}
 */
export async function startCodeServer({ profile, vsix, port = 0, env = process.env }) {
  const password = randomBytes(12).toString('hex')
  const config = join(profile, 'code-server.yaml')
  mkdirSync(profile, { recursive: true })
  // Given a plain password, code-server runs Argon2 on every request. A random one needs no slow hash.
  const hash = createHash('sha256').update(password).digest('hex')
  // In a file, because other users can read a command line.
  writeFileSync(config, JSON.stringify({ auth: 'password', 'hashed-password': hash }), { mode: 0o600 })

  const [program, ...entry] = ensureCodeServer()
  const common = [...entry, '--config', config, ...profileArguments(profile)]
  // These would override the password, or make code-server hand over to the editor that started this terminal.
  const { PASSWORD, HASHED_PASSWORD, VSCODE_IPC_HOOK_CLI, CODE_SERVER_HOST, PORT, ...ownEnv } = env
  execFileSync(program, [...common, '--install-extension', vsix, '--force'], { env: ownEnv })

  const disabled = ['telemetry', 'update-check', 'workspace-trust', 'getting-started-override', 'proxy']
  const flags = ['--bind-addr', `127.0.0.1:${port}`, ...disabled.map((feature) => `--disable-${feature}`)]
  const server = spawn(program, [...common, ...flags], { env: ownEnv, detached: true, stdio: 'pipe' })
  const exited = once(server, 'exit')
  const kill = () => killGroup(server.pid)
  process.once('exit', kill)

  const stop = async () => {
    process.off('exit', kill)
    kill()
    await exited
  }
  return { url: await listeningAddress(server), password, stop }
}

/**
 * @param {import('node:child_process').ChildProcessWithoutNullStreams} server
 * @returns {Promise<string>}
 */
function listeningAddress(server) {
  return new Promise((resolve, reject) => {
    let log = ''
    for (const input of [server.stdout, server.stderr]) {
      createInterface({ input }).on('line', (line) => {
        log = `${log}\n${line}`.slice(-4000)
        const address = /listening on (http:\S+?)\/?$/.exec(line)?.[1]
        if (address) resolve(address)
      })
    }
    server.once('error', reject)
    server.once('close', () => reject(new Error(`code-server stopped before it was listening:${log}`)))
  })
}

/** @param {number | undefined} pid */
function killGroup(pid) {
  try {
    if (pid) process.kill(-pid, 'SIGKILL')
  } catch {
    // The group has already ended.
  }
}
