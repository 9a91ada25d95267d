/** From the arguments that name files to the paths that the policy judges. */
import { posix } from 'node:path'
import { within } from './disk'
import { type Access, type Arg, type Part, UNKNOWN } from './parts'

export interface Use extends Omit<Access, 'path'> {
  arg: Arg
}

const STREAM = /^\/dev\/(null|zero|u?random|std(in|out|err)|fd\/\d+)$/
const DISK = /^\/dev\/([shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md\d|dm-|mapper\/|k?mem$)|^(\\\\|\/\/)\.[\\/]PhysicalDrive/i

export const uses = (mode: Access['mode'], args: readonly Arg[], descent?: Access['descent']): Use[] =>
  args.map((arg) => ({ mode, arg, descent }))

export function accessOf(
  all: readonly Use[],
  cwd: string,
): { files: Access[]; problem?: Pick<Part, 'kind' | 'reason'> } {
  const files: Access[] = []
  let problem: Pick<Part, 'kind' | 'reason'> | undefined
  for (const { arg, mode, descent } of all) {
    const path = within(cwd, arg.text)
    if (STREAM.test(path) && mode !== 'erase') continue
    if (/write|redirect/.test(mode) && (DISK.test(posix.normalize(path)) || DISK.test(arg.text))) {
      return { files: [], problem: { kind: 'blocked', reason: `It writes straight to the disk ${arg.text}.` } }
    }
    if (arg.opaque && mode !== 'mention')
      problem = { kind: 'unclear', reason: 'It uses a file whose name is known only when it runs.' }
    if (mode === 'erase') files.push(...wholeFolders(arg).map((folder) => ({ mode, path: within(cwd, folder) })))
    files.push({ mode: mode === 'erase' ? 'write' : mode, path, descent: mode === 'erase' ? {} : descent })
  }
  return { files, problem }
}

/** What a recursive delete may take whole. `"$dir"/*` is everything, if the variable turns out to be empty. */
function wholeFolders({ text, sweeps = text, opaque }: Arg): string[] {
  const certain = opaque ? sweeps.replaceAll(UNKNOWN, '') : sweeps
  return certain === '' || (opaque && certain.startsWith('.')) ? [] : [certain]
}
