/**
 * Lets one process at a time write in a folder. Each contender leaves a marker and then looks for others, so two
 * can never both win. A marker names its process, so a crash frees the lock at once rather than after a timeout.
 */
import { randomUUID } from 'node:crypto'
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { hostname, uptime } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { hasCode } from '../core/text'

const MARKER = /^writer\.(\d+)\.[\w-]+\.(.*)$/
/** A process on another machine cannot be asked, so it counts as gone once its folder has been quiet this long. */
const FOREIGN_QUIET_MS = 15 * 60_000
const PATIENCE_MS = 15_000

/** Gives the function that releases the lock, or nothing if someone else holds it. */
export function tryLock(folder: string): (() => void) | undefined {
  const own = `writer.${process.pid}.${randomUUID()}.${encodeURIComponent(hostname())}`
  const release = (): void => rmSync(join(folder, own), { force: true })
  writeFileSync(join(folder, own), '')
  const names = readdirSync(folder).filter((name) => name !== own)
  for (const name of names.filter((candidate) => MARKER.test(candidate))) {
    if (isHeld(folder, name, names)) {
      release()
      return undefined
    }
    rmSync(join(folder, name), { force: true })
  }
  return release
}

function isHeld(folder: string, marker: string, names: string[]): boolean {
  const age = (name: string): number =>
    Date.now() - (statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0)
  const [, pid, host] = MARKER.exec(marker) ?? []
  if (host !== encodeURIComponent(hostname())) return names.some((name) => age(name) < FOREIGN_QUIET_MS)
  // After a restart the number may belong to another program.
  if (age(marker) > uptime() * 1000) return false
  try {
    return process.kill(Number(pid), 0)
  } catch (error) {
    return hasCode(error, 'EPERM')
  }
}

/** For short writes: waits its turn. The pauses are random, since two that try at once both lose. */
export async function withLock<T>(folder: string, work: () => T | Promise<T>): Promise<T> {
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(Math.random() * 30)) {
    const release = tryLock(folder)
    if (release) return Promise.resolve().then(work).finally(release)
  }
  throw new Error(`Another window is still writing in ${folder}. Try again.`)
}
