/** Runs a server as a child process. The SDK's own transport ends only that process, and not those that it starts. */
import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { delimiter, dirname, isAbsolute } from 'node:path'
import type { Readable } from 'node:stream'
import type { Transport } from '@modelcontextprotocol/client'
import { formatSize, hasCode, messageOf } from '../../../core/text'
import type { ProcessGroups } from '../../../node/process-groups'
import { loadSdk } from './sdk'
import type { Program } from './target'
import { waitAtMost } from './waiting'

const MAX_MESSAGE_BYTES = 64_000_000
const MAX_STDERR_LINE = 16_000
/** How long to wait for the last of stderr, which says why it ended, when a daemon keeps the pipe open. */
const DRAIN_MS = 500
const LOGIN_SHELL_MS = 10_000

export interface ProcessHost {
  groups: ProcessGroups
  signal: AbortSignal
  log(line: string): void
  /** The connection is of no more use. */
  drop(reason: Error): void
}

export async function stdioTransport(program: Program, { groups, signal, log, drop }: ProcessHost): Promise<Transport> {
  // On Windows it finds `npx.cmd`, and quotes the arguments for it.
  const { default: spawn } = await import('cross-spawn')
  const { command, args, cwd } = program
  const env = await envThatFinds(program, signal)
  signal.throwIfAborted()
  const child = groups.start(env, (options) => spawn(command, args, { ...options, cwd }))
  const { pid, stdin, stdout, stderr } = child
  if (!pid || !stdin || !stdout || !stderr) {
    const [error] = await once(child, 'error')
    throw hasCode(error, 'ENOENT') ? new Error(`The program "${command}" was not found.`) : error
  }

  let lastWords = ''
  readLines(stderr, (line) => {
    if (!lastWords.includes('Error') || line.includes('Error')) lastWords = line.trim() || lastWords
    log(line)
  })
  // A broken pipe means that it has ended, which is reported with the reason.
  stdin.on('error', () => undefined)
  child.on('error', drop)
  const closed = new Promise((resolve) => child.once('close', resolve))
  child.once('exit', async (code, killedBy) => {
    await groups.kill(pid)
    await waitAtMost(DRAIN_MS, closed)
    drop(new Error(killedBy ? `It was ended by ${killedBy}.` : `It exited with code ${code}. ${lastWords}`.trim()))
  })

  // The server starts up while this loads.
  const { ReadBuffer, serializeMessage } = await loadSdk()
  const buffer = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_BYTES })

  function receive(chunk: Buffer): void {
    try {
      buffer.append(chunk)
    } catch {
      drop(new Error(`It sent a message of more than ${formatSize(MAX_MESSAGE_BYTES)}.`))
    }
    while (true) {
      try {
        const message = buffer.readMessage()
        if (!message) return
        transport.onmessage?.(message)
      } catch (error) {
        log(`Skipped a line of its output that is not a message: ${messageOf(error)}`)
      }
    }
  }

  const transport: Transport = {
    start: async () => void stdout.on('data', receive),
    send: async (message) => void stdin.write(serializeMessage(message)),
    async close(): Promise<void> {
      transport.onclose?.()
      await groups.kill(pid)
      for (const stream of [stdin, stdout, stderr]) stream.destroy()
    },
  }
  return transport
}

/** Keeps only the start of a long line. `readline` would hold all of it, and throw when no string can. */
function readLines(stream: Readable, onLine: (line: string) => void): void {
  let partial = ''
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = (partial + chunk).split(/\r\n|\n|\r(?!$)/).map((line) => line.slice(0, MAX_STDERR_LINE))
    partial = lines.pop() ?? ''
    for (const line of lines) onLine(line)
  })
  stream.on('end', () => partial && onLine(partial))
}

/** An editor that was started from the desktop may lack the folders that nvm and the like add to PATH. */
async function envThatFinds({ command, env, cwd }: Program, signal: AbortSignal): Promise<NodeJS.ProcessEnv> {
  const { default: which } = await import('which')
  const { SHELL: shell, PATH: path } = env
  if (process.platform === 'win32') return env
  // A script such as `npx` looks on PATH for the `node` that is beside it.
  if (isAbsolute(command) && !path?.split(delimiter).includes(dirname(command)))
    return { ...env, PATH: [dirname(command), path ?? '/usr/bin:/bin'].filter(Boolean).join(delimiter) }
  if (!shell || command.includes('/')) return env
  if (await which(command, { path, nothrow: true })) return env
  const output = await new Promise<string>((resolve) => {
    const options = { env, cwd, signal, timeout: LOGIN_SHELL_MS, killSignal: 'SIGKILL' as const, detached: true }
    execFile(shell, ['-ilc', 'echo; env'], options, (_, stdout) => resolve(stdout)).stdin?.end()
  })
  return { ...env, PATH: [/^PATH=(.+)/m.exec(output)?.[1], path].filter(Boolean).join(delimiter) }
}
