/** The command-line agents that can be measured: Tiller, and on request a peer beside it. */
import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { delimiter, dirname, join, resolve } from 'node:path'
import { rgPath } from '@vscode/ripgrep'
import { CACHE } from '../../../scripts/programs.mjs'
import { writeFiles } from '../../support/files'
import { MODEL } from '../../support/mock-model'
import { TILLER_CALLS, WINDOW } from './player'

export const TILLER = {
  name: 'Tiller',
  calls: TILLER_CALLS,
  command: (baseUrl) => [process.execPath, resolve('dist/cli.js'), '--yes', '--base-url', baseUrl, '--model', MODEL],
}

const PI_PACKAGE = '@earendil-works/pi-coding-agent'
const PI_VERSION = '1.11.0'

/** pi needs a newer Node than this project does, so one is installed beside it. */
function installPi() {
  const prefix = join(CACHE, `pi-${PI_VERSION}`)
  const node = join(prefix, 'node/bin/node')
  const cli = join(prefix, 'node_modules', PI_PACKAGE, 'dist/bundle/cli.js')
  const run = (program, ...args) => execFileSync(program, args, { stdio: 'inherit' })
  if (!existsSync(cli))
    run('npm', 'install', '--prefix', prefix, '--ignore-scripts', '--loglevel=error', `${PI_PACKAGE}@${PI_VERSION}`)
  if (!existsSync(node))
    run('micromamba', 'create', '-qyp', join(prefix, 'node'), '--override-channels', '-c', 'conda-forge', 'nodejs=22')
  return [node, cli]
}

const PI = {
  name: `pi ${PI_VERSION}`,
  calls: {
    ...TILLER_CALLS,
    read: ({ path }) => ['read', { path }],
    edit: ({ path, oldText, newText }) => ['edit', { path, edits: [{ oldText, newText }] }],
    grep: ({ pattern, path }) => ['bash', { command: `rg -n '${pattern}' '${path}'` }],
  },
  // It searches through the shell, so it is given the ripgrep that Tiller uses.
  env: {
    PATH: dirname(rgPath) + delimiter + process.env.PATH,
    PI_OFFLINE: '1',
    PI_TELEMETRY: '0',
    PI_SKIP_VERSION_CHECK: '1',
  },
  command(baseUrl, home) {
    const models = [{ id: MODEL, contextWindow: WINDOW, maxTokens: 16_384 }]
    const providers = { mock: { baseUrl, api: 'openai-completions', apiKey: 'dummy', models } }
    writeFiles(home, { '.pi/agent/models.json': JSON.stringify({ providers }) })
    return [...installPi(), '--provider', 'mock', '--model', MODEL]
  },
}

export const AGENTS = process.env.BENCH_PEER ? [TILLER, PI] : [TILLER]
