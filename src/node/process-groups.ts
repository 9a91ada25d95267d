/** Ends process trees: on request, and when Tiller itself dies without warning. */
import { type ChildProcess, execFile, spawn } from 'node:child_process'
import type { Socket } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Child, launch, type Program } from './launch'

const ON_WINDOWS = process.platform === 'win32'
const GRACE_MS = 300
const OWN_GROUP = { detached: !ON_WINDOWS, windowsHide: true }

/**
 * Keeps the last list of groups that it was sent, and kills them when its input closes, as it does on any exit.
 * Asking first lets a program end the groups that it has made itself.
 */
const REAPER = `while read -r line; do groups=$line; done
send() { for group in $groups; do kill "-$1" "-$group"; done; }
[ -z "$groups" ] || { send 15; sleep 1; send 9; }`

function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name)
  } catch {
    return false
  }
}

/** The processes that one shell has started, each the leader of its own group. */
export class ProcessGroups {
  private readonly leaders = new Set<number>()
  private launching: Promise<unknown> = Promise.resolve()
  private reaper?: ChildProcess

  /** The reaper starts first. Were Tiller killed while starting it, a process that already ran would be left. */
  start<T extends ChildProcess>(spawnWith: (options: typeof OWN_GROUP) => T): T {
    this.tellReaper()
    const child = spawnWith(OWN_GROUP)
    if (child.pid) this.adopt(child.pid)
    return child
  }

  launch(program: Program): Promise<Child> {
    this.tellReaper()
    const starting = launch({ ...program, ...OWN_GROUP })
    const adopted = starting.then(({ pid }) => this.adopt(pid))
    this.launching = Promise.allSettled([this.launching, adopted]).then(() => undefined)
    return adopted.then(() => starting)
  }

  /** For a group that another program has started on Tiller's behalf. */
  adopt(pid: number): void {
    this.leaders.add(pid)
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
    await Promise.all([...this.leaders].map((pid) => this.kill(pid)))
    this.reaper?.stdin?.end()
    this.reaper = undefined
  }

  private async killTree(pid: number): Promise<void> {
    // A descendant that made a group of its own is found by ancestry, before its parent goes.
    const { default: pidtree } = await import('pidtree')
    const descendants = await pidtree(pid).catch(() => [])
    const targets = [-pid, ...descendants.flatMap((child) => [child, -child])]
    // Asking first lets programs such as git remove their lock files.
    for (const target of targets) signal(target, 'SIGTERM')
    const deadline = Date.now() + GRACE_MS
    while (Date.now() < deadline && targets.some((target) => signal(target, 0))) await sleep(10)
    for (const target of targets) signal(target, 'SIGKILL')
  }

  private forget(pid: number): void {
    if (this.leaders.delete(pid)) this.tellReaper()
  }

  private tellReaper(): void {
    if (!ON_WINDOWS) this.reaper ??= startReaper()
    this.reaper?.stdin?.write(`${[...this.leaders].join(' ')}\n`)
  }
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
