import { readlinkSync, realpathSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { hasCode } from '../core/text'

/** Resolves links, also where the file, or a link's target, does not exist yet. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path)
  } catch (error) {
    if (!hasCode(error, 'ENOENT', 'ENOTDIR') || dirname(path) === path) throw error
  }
  const parent = realPath(dirname(path))
  const own = join(parent, basename(path))
  try {
    return realPath(resolve(parent, readlinkSync(own)))
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'EINVAL')) return own
    throw error
  }
}
