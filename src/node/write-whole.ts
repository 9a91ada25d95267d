/** Writes a file so that neither a crash nor a full disk can leave a part of it under its name. */
import { hash } from 'node:crypto'
import { chmodSync, chownSync, existsSync, readdirSync, renameSync, rmSync, type Stats, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { hasCode } from '../core/text'

const partPrefix = (path: string): string => `.tiller-${hash('sha1', basename(path)).slice(0, 8)}-`

/** `like` has the mode and the owner to give it. write-file-atomic will not do: it takes a short write for a whole one. */
export function writeWhole(
  path: string,
  data: Uint8Array | string,
  like?: Pick<Stats, 'mode'> & Partial<Pick<Stats, 'uid' | 'gid'>>,
): void {
  const part = join(dirname(path), partPrefix(path) + process.pid)
  try {
    writeFileSync(part, data, { mode: like?.mode, flag: 'wx' })
    if (like) {
      ifPermitted(() => chownSync(part, like.uid ?? -1, like.gid ?? -1))
      ifPermitted(() => chmodSync(part, like.mode))
    }
    renameSync(part, path)
  } catch (error) {
    rmSync(part, { force: true })
    throw error
  }
}

/** Removes what a process that was killed while writing the file has left beside it. */
export function removeParts(path: string): void {
  const [folder, prefix] = [dirname(path), partPrefix(path)]
  for (const name of existsSync(folder) ? readdirSync(folder) : [])
    if (name.startsWith(prefix)) rmSync(join(folder, name), { force: true })
}

/** Only root may give a file away, and some file systems have neither owners nor modes. */
function ifPermitted(change: () => void): void {
  try {
    change()
  } catch (error) {
    if (!hasCode(error, 'EPERM', 'EINVAL', 'ENOSYS', 'ENOTSUP')) throw error
  }
}
