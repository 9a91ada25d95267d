/** The shell's own commands, and a few programs whose output is known beforehand. */
import { homedir, tmpdir } from 'node:os'
import { dirname } from 'node:path'
import { uses } from '../access'
import { isFolder, within } from '../disk'
import { type Arg, literal, type Stream, texts } from '../parts'
import { OPAQUE } from '../scope'
import { scriptOf } from './interpreters'
import { type Options, withAnyOptions, withOptions } from './options'
import type { Programs } from './program'
import { assignments } from './wrappers'

/** Shells differ over backslashes, so text that has any is not known. */
const prints = (args: Arg[]): Stream => ({
  lines: () =>
    args.some(({ opaque, found, text }) => opaque || found || text.includes('\\'))
      ? undefined
      : texts(args).join(' ').split('\n'),
  downloaded: args.some(({ downloaded }) => downloaded),
})

/** Known only where mktemp should succeed, since otherwise it prints nothing, and `"$d"/*` is the whole disk. */
function temporaryName({ operands, has, values, unclear }: Options, cwd: string): Stream | undefined {
  const [template = 'tmp.XXXXXX'] = texts(operands)
  const inFolder = operands.length === 0 || has('-t', '-p', '--tmpdir')
  const folder = values('-p', '--tmpdir').at(-1)?.text || tmpdir()
  const path = inFolder ? `${folder}/${template}` : template
  const valid = operands.length < 2 && /XXX[^X/]*$/.test(template) && !(inFolder && template.includes('/'))
  return valid && !unclear && isFolder(dirname(within(cwd, path))) ? prints([literal(path)]) : undefined
}

export const BUILTINS: Programs = {
  'type wait break continue': ({ args }) => ({ reads: args.every(({ text, opaque }) => !opaque && text !== '-p') }),
  exit: ({ args }) => ({ reads: true, exits: args.length < 2 }),
  pwd: ({ cwd, args }) => ({ reads: true, output: args.length === 0 ? prints([literal(cwd)]) : undefined }),
  echo: ({ args }) => ({
    reads: true,
    output: args[0]?.text.startsWith('-') ? { downloaded: prints(args).downloaded } : prints(args),
  }),
  mktemp: withAnyOptions('-dqt -p= --directory --quiet --tmpdir', (options, { cwd }) => ({
    does: 'makes a temporary file',
    output: temporaryName(options, cwd),
  })),

  printf: ({ args }) => {
    const [format = literal('')] = args
    const assigns =
      format.opaque || /^-v|%[^a-z%]*[hjlLtz]*n/.test(format.text) || (format.text === '--' && args.length > 1)
    const output =
      args.length === 1 && !format.text.includes('%') ? prints(args) : { downloaded: prints(args).downloaded }
    return { reads: true, unclear: assigns ? 'may set a variable' : undefined, output }
  },

  // `-v 'a[$(command)]'` runs the command.
  'test [': ({ args }) => {
    const risky = args.some(({ text, opaque }, index) => {
      const next = args[index + 1]
      return opaque === 'words' || ((opaque || text === '-v') && (next?.opaque || next?.text.includes('[')))
    })
    return { reads: true, unclear: risky ? 'tests a value that could hide a command' : undefined }
  },

  'cd pushd': withOptions('-L', ({ operands }, { name }) => {
    const [folder = literal(homedir())] = operands
    const untracked =
      operands.length > 1 || /^[-+]\d*$/.test(folder.text) || (name === 'pushd' && operands.length === 0)
    const movesTo = untracked ? OPAQUE : folder
    return { reads: true, movesTo, files: uses('list', [movesTo]) }
  }),
  popd: () => ({ unclear: 'goes to a folder that is known only when it runs', movesTo: OPAQUE }),

  set: ({ args }) => {
    const harmless =
      args.length > 0 &&
      texts(args).every(
        (text, index, all) =>
          /^[-+][eux]+$/.test(text) ||
          text === 'pipefail' ||
          (/^[-+][eux]*o$/.test(text) && all[index + 1] === 'pipefail'),
      )
    return { reads: true, unclear: harmless ? undefined : 'shows or changes the state of the shell' }
  },
  'export declare typeset local readonly': withOptions('', ({ operands }, { name }) => ({
    reads: name === 'export' && operands.length > 0,
    inShell: true,
    sets: assignments(operands),
  })),
  read: withOptions('-r -d=', ({ operands }, { input }) => ({
    reads: true,
    inShell: true,
    sets: (operands.length > 0 ? texts(operands) : ['REPLY']).map((name) => ({
      name,
      value: { ...OPAQUE, downloaded: input.downloaded },
      exported: false,
    })),
  })),
  eval: ({ args }) => ({ ...scriptOf(args), inShell: true }),
  trap: ({ args }) => ({ ...scriptOf(args.slice(0, 1)), unclear: 'leaves a command to be run later' }),
  'alias shopt hash enable unset let mapfile readarray getopts setopt': () => ({
    unclear: 'changes how the shell reads what follows',
  }),
}
