/** Ends process trees: on request, and when Tiller itself dies without warning. */
import { type ChildProcess, execFile, spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import type { Socket } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Child, launch, type Program } from './launch'

const ON_WINDOWS = process.platform === 'win32'
const GRACE_MS = 300
const OWN_GROUP = { detached: !ON_WINDOWS, windowsHide: true }

/**
 * A daemon leaves both its group and its parent, but keeps the variables that it inherited. It ends only with a command
 * that is cut short: after one that finished it is meant to run on, and may be the user's database or editor.
 */
const MARK = 'TILLER_TREE'
/** Prints the processes whose mark is $1. */
const FIND_MARKED =
  process.platform === 'linux'
    ? `grep -ls "${MARK}=$1" /proc/[0-9]*/environ | cut -d/ -f3`
    : `ps axeww -o pid= -o command= | awk -v mark="$1" 'index($0, "${MARK}=" mark) { print $1 }'`
const FIND_MS = 2000

/**
 * Keeps the last list of GROUP:MARK that it was sent, and kills those trees when its input closes, as it does on any
 * exit. Asking first lets a program end the groups that it has made itself.
 */
const REAPER = `while read -r line; do trees=$line; done
send() { for target in $targets; do kill "-$1" "$target"; done; }
targets=$(for tree in $trees; do IFS=:; set -- $tree; echo "-$1"; shift; [ -z "$1" ] || ${FIND_MARKED}; done)
[ -z "$targets" ] || { send 15; sleep 1; send 9; }`

type Env = NodeJS.ProcessEnv

function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name)
  } catch {
    return false
  }
}

/** The processes that one shell has started, each the leader of its own group. */
export class ProcessGroups {
  /** With their marks. */
  private readonly leaders = new Map<number, string | undefined>()
  private launching: Promise<unknown> = Promise.resolve()
  private reaper?: ChildProcess

  start<T extends ChildProcess>(env: Env, spawnWith: (options: typeof OWN_GROUP & { env: Env }) => T): T {
    const options = this.prepare(env)
    const child = spawnWith(options)
    if (child.pid) this.adopt(child.pid, options.env[MARK])
    return child
  }

  launch(program: Program): Promise<Child> {
    const options = this.prepare(program.env)
    const starting = launch({ ...program, ...options })
    const adopted = starting.then(
      ({ pid }) => this.adopt(pid, options.env[MARK]),
      // The launcher may have died between starting the program and saying so.
      async () => end(await findMarked(options.env[MARK])),
    )
    this.launching = Promise.allSettled([this.launching, adopted]).then(() => undefined)
    return adopted.then(() => starting)
  }

  /** For a group that another program has started on Tiller's behalf. */
  adopt(pid: number, mark?: string): void {
    this.leaders.set(pid, mark)
    this.tellReaper()
  }

  /** Forgets a group that has ended, so that its number is never signalled once it is someone else's. */
  isAlive(pid: number): boolean {
    if (this.leaders.has(pid) && signal(ON_WINDOWS ? pid : -pid, 0)) return true
    this.forget(pid)
    return false
  }

  async kill(pid: number): Promise<void> {
    if (!this.isAlive(pid)) return
    if (ON_WINDOWS) await new Promise((done) => execFile('taskkill', ['/pid', String(pid), '/t', '/f'], done))
    else await this.killTree(pid)
    this.forget(pid)
  }

  async close(): Promise<void> {
    await this.launching
    await Promise.all([...this.leaders.keys()].map((pid) => this.kill(pid)))
    this.reaper?.stdin?.end()
    this.reaper = undefined
  }

  /** The reaper starts first. Were Tiller killed while starting it, a process that already ran would be left. */
  private prepare(env: Env): typeof OWN_GROUP & { env: Env } {
    this.tellReaper()
    return { ...OWN_GROUP, env: { ...env, [MARK]: randomUUID() } }
  }

  private async killTree(pid: number): Promise<void> {
    // A descendant that made a group of its own is found by ancestry, before its parent goes.
    const { default: pidtree } = await import('pidtree')
    const [descendants, marked] = await Promise.all([pidtree(pid).catch(() => []), findMarked(this.leaders.get(pid))])
    const others = new Set([...descendants, ...marked].filter((other) => other !== pid))
    await end([-pid, ...[...others].flatMap((other) => [other, -other])])
  }

  private forget(pid: number): void {
    if (this.leaders.delete(pid)) this.tellReaper()
  }

  private tellReaper(): void {
    if (!ON_WINDOWS) this.reaper ??= startReaper()
    const trees = [...this.leaders].map(([pid, mark = '']) => `${pid}:${mark}`)
    this.reaper?.stdin?.write(`${trees.join(' ')}\n`)
  }
}

/** Asking first lets programs such as git remove their lock files. */
async function end(targets: number[]): Promise<void> {
  for (const target of targets) signal(target, 'SIGTERM')
  const deadline = Date.now() + GRACE_MS
  while (Date.now() < deadline && targets.some((target) => signal(target, 0))) await sleep(10)
  for (const target of targets) signal(target, 'SIGKILL')
}

async function findMarked(mark: string | undefined): Promise<number[]> {
  if (!mark || ON_WINDOWS) return []
  const listed = await new Promise<string>((done) =>
    execFile('/bin/sh', ['-c', FIND_MARKED, 'sh', mark], { env: {}, timeout: FIND_MS }, (_, output) => done(output)),
  )
  return listed.match(/\d+/g)?.map(Number) ?? []
}

function startReaper(): ChildProcess {
  const reaper = spawn('/bin/sh', ['-c', REAPER], {
    cwd: '/',
    env: {},
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  })
  const input = reaper.stdin as Socket
  input.on('error', () => undefined).unref()
  reaper.on('error', () => undefined).unref()
  return reaper
}
