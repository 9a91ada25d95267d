/** Installs and runs llama.cpp and Ollama. */
import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdir, writeFile } from 'node:fs/promises'
import { type AddressInfo, createServer } from 'node:net'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { CACHE, ensureCondaPackage } from '../../scripts/programs.mjs'

/** Inference slows to a crawl when its threads have to share cores. */
export const THREADS = Math.ceil(availableParallelism() / 2)

const PACKAGES = { 'llama-server': 'llama.cpp=9222=cpu*', ollama: 'ollama=0.24.0=cpu*' }

export interface Running {
  origin: string
  stop(): Promise<void>
}

function ensureProgram(name: keyof typeof PACKAGES): string {
  // Each has a prefix of its own, because Ollama crashes if it finds llama.cpp's build of ggml beside its own.
  const prefix = join(CACHE, 'servers', name)
  const path = join(prefix, 'bin', name)
  ensureCondaPackage(PACKAGES[name], prefix, path)
  return path
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1')
  await once(probe, 'listening')
  const { port } = probe.address() as AddressInfo
  await once(probe.close(), 'close')
  return port
}

/** Resolves once the server answers. It has a process group of its own, which takes in its model runners. */
async function serve(program: string, args: string[], port: number, env: NodeJS.ProcessEnv): Promise<Running> {
  const server = spawn(program, args, { env, detached: true })
  const closed = once(server, 'close')
  let log = ''
  for (const output of [server.stdout, server.stderr]) {
    output.on('data', (data) => {
      log = `${log}${data}`.slice(-4000)
    })
  }
  const alive = () => server.exitCode === null && server.signalCode === null
  const kill = () => alive() && process.kill(-server.pid, 'SIGKILL')
  process.once('exit', kill)

  const origin = `http://127.0.0.1:${port}`
  while (!(await fetch(`${origin}/v1/models`).catch(() => undefined))?.ok) {
    if (!alive()) throw new Error(`${program} stopped before it was ready:\n${log}`)
    await sleep(100)
  }
  return {
    origin,
    async stop() {
      process.off('exit', kill)
      kill()
      await closed
    },
  }
}

export async function runLlamaServer(args: string[]): Promise<Running> {
  const port = await freePort()
  const own = ['--host', '127.0.0.1', '--port', `${port}`, '--threads', `${THREADS}`]
  return serve(ensureProgram('llama-server'), [...own, ...args], port, { MKL_NUM_THREADS: `${THREADS}` })
}

/** Ollama keeps everything under `home`, apart from any Ollama of the user's own. */
export async function runOllama(home: string, settings: NodeJS.ProcessEnv = {}) {
  const program = ensureProgram('ollama')
  const port = await freePort()
  const env = { HOME: home, OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_NO_CLOUD: '1', ...settings }
  const command = async (...args: string[]) => (await promisify(execFile)(program, args, { env, cwd: home })).stdout
  await mkdir(home, { recursive: true })

  async function create(name: string, modelfile: string, ...flags: string[]): Promise<void> {
    await writeFile(join(home, 'Modelfile'), modelfile)
    await command('create', name, ...flags)
  }
  return { ...(await serve(program, ['serve'], port, env)), command, create }
}
