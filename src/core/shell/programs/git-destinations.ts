/** Where git writes, other than in the repository that it runs in. */
import { basename } from 'node:path'
import { type Arg, literal } from '../parts'
import { optionScanner } from './options'

const scanClone = optionScanner(
  '-bcjou= --branch= --config= --jobs= --origin= --depth= --filter= --reference= --template= --separate-git-dir=',
)
const scanWorktree = optionScanner('-bB= --reason=')
const scanOutput = optionScanner('-o= --output= --output-directory=')

export function destinations(subcommand: string, args: Arg[]): Arg[] {
  if (/^(archive|format-patch)$/.test(subcommand))
    return scanOutput(args).values('-o', '--output', '--output-directory')
  if (/^(worktree|bundle)$/.test(subcommand)) {
    const [action, ...paths] = scanWorktree(args).operands
    if (!/^(add|create|move|remove)$/.test(action?.text ?? '')) return []
    return paths.slice(0, action?.text === 'move' ? 2 : 1)
  }
  if (!/^(clone|init)$/.test(subcommand)) return []
  const { operands, values } = scanClone(args)
  return [...(subcommand === 'clone' ? cloneFolder(operands) : operands), ...values('--separate-git-dir')]
}

/** A clone that is given no folder is named after its source. */
function cloneFolder([source, ...folders]: Arg[]): Arg[] {
  if (folders.length > 0 || !source || source.opaque) return folders
  return [literal(basename(source.text.replace(/\/?\.git\/?$/, '')))]
}
