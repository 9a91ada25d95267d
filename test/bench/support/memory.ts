/** Resident memory, from Linux's /proc. Elsewhere it reads as zero. */
import { readdirSync, readFileSync } from 'node:fs'

function read(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8')
  } catch {
    // It has just exited.
    return ''
  }
}

function threads(pid) {
  try {
    return readdirSync(`/proc/${pid}/task`)
  } catch {
    return []
  }
}

/** A process and all that descend from it. */
export function processTree(pid) {
  const children = threads(pid).flatMap((thread) => read(pid, `task/${thread}/children`).match(/\d+/g) ?? [])
  return [Number(pid), ...children.flatMap(processTree)]
}

const statusBytes = (field) => (pid) => Number(field.exec(read(pid, 'status'))?.[1] ?? 0) * 1024

export const residentBytes = statusBytes(/VmRSS:\s+(\d+)/)

/** Without the program's own code, which other processes share. */
export const privateBytes = statusBytes(/RssAnon:\s+(\d+)/)

export const commandLine = (pid) => read(pid, 'cmdline')
