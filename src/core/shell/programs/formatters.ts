/** Programs that format or partition, which is catastrophic for a disk and ordinary for an image in a file. */
import { statSync } from 'node:fs'
import { uses } from '../access'
import { realPathOf, within } from '../disk'
import { type Arg, texts } from '../parts'
import type { Behaviour, Call } from './program'

export const FORMATS =
  /^(mkfs(\.\w+)?|mke2fs|mkswap|mkdosfs|mkntfs|newfs\w*|wipefs|blkdiscard|diskpart)( |$)|^(fdisk|sfdisk|gdisk|sgdisk|parted) (?!-l\b|--list|.* print$)|^diskutil (erase|zero|random|secureErase|partition|reformat)|^format [a-z]:/i

/** These find a disk by a name or a script, so their arguments do not show which is meant. */
const DISKS_ONLY = /^(newfs\w*|diskpart|diskutil|format)$/
const DEVICE = /(^|[/=])dev\/|^r?(disk|[sw]d|a?da)\d|(UUID|LABEL)=|^[\\/]{2}|^[a-z]:$/i
const IMAGE = /\.(img|raw|iso|bin|fs|ext[234])$/i

export function formatter({ name, args, cwd }: Call): Behaviour {
  if (args.length === 1 && /^(--help|--version|-[hV])$/.test(texts(args).join())) return {}
  const kinds = args.map((arg) => kindOf(arg, cwd))
  const images = args.filter((_, index) => kinds[index] === 'image')
  return DISKS_ONLY.test(name) || kinds.includes('device') || images.length === 0
    ? { blocked: 'formats a disk' }
    : { does: 'formats a disk image', files: uses('write', images) }
}

function kindOf({ text, opaque }: Arg, cwd: string): 'device' | 'image' | undefined {
  const path = realPathOf(within(cwd, text))
  if (opaque || DEVICE.test(text) || path.startsWith('/dev/')) return 'device'
  try {
    const stats = statSync(path)
    if (stats.isDirectory()) return undefined
    return stats.isFile() ? 'image' : 'device'
  } catch {
    return IMAGE.test(text) ? 'image' : undefined
  }
}
