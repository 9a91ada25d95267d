/** The command-line agents that can be measured: Tiller, and its peers. */
import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { delimiter, dirname, join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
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

const libraryUser = (baseUrl) => `
  const start = performance.now()
  const { Agent, LLM } = await import('${pathToFileURL(resolve('dist/library/index.mjs'))}')
  const importMs = performance.now() - start
  const llm = new LLM({ model: '${MODEL}', baseUrl: '${baseUrl}' })
  for await (const _ of new Agent({ llm, settings: { permissionLevel: 'allowAll' } }).chat(process.argv.at(-1)));
  console.log(importMs)`

export const LIBRARY = {
  ...TILLER,
  command: (baseUrl) => [process.execPath, '--input-type=module', '--eval', libraryUser(baseUrl), '--'],
}

const PI_PACKAGE = '@earendil-works/pi-coding-agent'
const PI_VERSION = '1.11.0'
const MIMO_VERSION = '0.1.15'

const run = (program, ...args) => execFileSync(program, args, { stdio: 'inherit' })
const install = (prefix, spec) =>
  run('npm', 'install', '--prefix', prefix, '--ignore-scripts', '--loglevel=error', spec)

/** pi needs a newer Node than this project does, so one is installed beside it. */
function installPi() {
  const prefix = join(CACHE, `pi-${PI_VERSION}`)
  const node = join(prefix, 'node/bin/node')
  const cli = join(prefix, 'node_modules', PI_PACKAGE, 'dist/bundle/cli.js')
  if (!existsSync(cli)) install(prefix, `${PI_PACKAGE}@${PI_VERSION}`)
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

const MIMO = {
  name: `MiMoCode ${MIMO_VERSION}`,
  calls: {
    read: (step) => ['read', TILLER_CALLS.read(step)[1]],
    edit: (step) => ['edit', TILLER_CALLS.edit(step)[1]],
    command: ({ command }) => ['bash', { command, description: 'A chore' }],
  },
  env: {
    MIMOCODE_DISABLE_AUTOUPDATE: '1',
    MIMOCODE_DISABLE_MODELS_FETCH: '1',
    MIMOCODE_DISABLE_LSP_DOWNLOAD: '1',
    MIMOCODE_ENABLE_ANALYSIS: 'false',
    npm_config_offline: 'true',
  },
  promptFlags: [],
  command(baseUrl) {
    const prefix = join(CACHE, `mimocode-${MIMO_VERSION}`)
    const program = join(prefix, `node_modules/@mimo-ai/mimocode-${process.platform}-${process.arch}/bin/mimo`)
    if (!existsSync(program)) install(prefix, `@mimo-ai/cli@${MIMO_VERSION}`)
    const mock = {
      npm: '@ai-sdk/openai-compatible',
      options: { baseURL: baseUrl, apiKey: 'dummy' },
      models: { [MODEL]: { limit: { context: WINDOW, output: 16_384 } } },
    }
    const config = JSON.stringify({ provider: { mock }, model: `mock/${MODEL}`, enabled_providers: ['mock'] })
    return [
      'env',
      `MIMOCODE_CONFIG_CONTENT=${config}`,
      program,
      'run',
      '--dangerously-skip-permissions',
      '--title=Chores',
    ]
  },
}

export const AGENTS = process.env.BENCH_PEERS ? [TILLER, PI] : [TILLER]

export const LIVE_AGENTS = process.env.BENCH_PEERS ? [...AGENTS, MIMO] : AGENTS
