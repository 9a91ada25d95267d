/** Programs that start another, which is then judged like any command. */
import { uses } from '../access'
import { type Arg, foundName, literal, texts } from '../parts'
import { OPAQUE } from '../scope'
import { substitute } from './find'
import { scriptOf } from './interpreters'
import { withOptions } from './options'
import type { Behaviour, Program, Programs } from './program'

const commandIn = (words: Arg[]): Arg[][] => (words.length > 0 ? [words] : [])

/** `skip` counts the operands that come before the command. */
const wraps = (known: string, own: Behaviour, skip = 0): Program =>
  withOptions(
    known,
    ({ operands }) => ({
      ...own,
      runs: commandIn(operands.slice(skip)),
      unclear: operands.slice(0, skip).some(({ opaque }) => opaque)
        ? 'has an argument that is known only when it runs'
        : undefined,
    }),
    true,
  )

export function assignments(words: Arg[]): NonNullable<Behaviour['sets']> {
  return words.map((word) => {
    const [, name = word.text, text] = /^(.*?)=(.*)$/s.exec(word.text) ?? []
    return { name, value: text === undefined ? OPAQUE : { ...word, text }, exported: true }
  })
}

/** Splits `A=1 B=2 command`. */
function afterAssignments(operands: Arg[]): Pick<Behaviour, 'sets' | 'runs'> {
  const found = operands.findIndex(({ text }) => !text.includes('=') && text !== '-')
  const start = found < 0 ? operands.length : found
  return { sets: assignments(operands.slice(0, start)), runs: commandIn(operands.slice(start)) }
}

export const WRAPPERS: Programs = {
  timeout: wraps('-v -ks= --signal= --kill-after= --foreground --preserve-status', { reads: true }, 1),
  nice: wraps('-n= --adjustment=', { reads: true }),
  stdbuf: wraps('-ioe=', { reads: true }),
  time: wraps('-pv', { reads: true }),
  builtin: wraps('', { reads: true, inShell: true }),
  exec: wraps('-cl -a=', { does: 'replaces the shell' }),
  'nohup setsid': wraps('-fw', { does: 'starts a process that may outlive the chat' }),
  'busybox toybox ionice caffeinate': wraps('-dist -cn=', {}),
  'flock chroot taskset': wraps('-nsux -w=', {}, 1),

  command: withOptions(
    '-pvV',
    ({ operands, has }) =>
      has('-v', '-V') ? { reads: true } : { reads: true, inShell: true, runs: commandIn(operands) },
    true,
  ),

  'sudo doas pkexec': withOptions(
    '-AbEHiknPSs -ugCDhp= --user= --group= --preserve-env',
    ({ operands, values }) => ({
      does: 'acts with the rights of another user',
      cwd: values('-D')[0],
      ...afterAssignments(operands),
    }),
    true,
  ),

  env: withOptions(
    '-i -uCS= --ignore-environment --unset= --chdir= --split-string=',
    ({ operands, has, values }) => {
      const [split] = values('-S', '--split-string')
      if (split) return { ...scriptOf([split, ...operands]), unclear: 'splits its command by rules of its own' }
      const rest = afterAssignments(operands)
      if (rest.runs?.length === 0) return { does: 'shows the environment, which may hold secrets' }
      const folder = values('-C', '--chdir').slice(-1)
      const clears = has('-i', '-u', '--ignore-environment', '--unset')
      return {
        reads: !clears,
        does: "changes a program's environment",
        cwd: folder[0],
        files: uses('list', folder),
        ...rest,
      }
    },
    true,
  ),

  watch: withOptions('-dtx -n=', ({ operands }) => ({ ...scriptOf(operands), reads: false }), true),

  // These only run the program if the project has it, but `npx rimraf ~` is as bad as without.
  'npx bunx pnpx': ({ args }) => ({ runs: /^(rimraf|tiller)$/.test(args[0]?.text ?? '') ? [args] : [] }),

  xargs: withOptions(
    '-0rt -ILnP= --null --no-run-if-empty --max-args= --max-procs=',
    ({ operands, has, values }, { input }) => {
      const [marker] = texts(values('-I'))
      const lines = input.lines?.()
      const whole = marker !== undefined || has('-0', '--null')
      const names: Arg[] =
        lines && !lines.some((line) => /["'\\]/.test(line))
          ? lines
              .flatMap((line) => (whole ? line : line.split(/\s+/)))
              .filter(Boolean)
              .map(foundName)
          : [{ ...OPAQUE, opaque: 'words', downloaded: input.downloaded }]
      const command = operands.length > 0 ? operands : [literal('echo')]
      return { reads: true, input: {}, runs: [marker ? substitute(command, names, marker) : [...command, ...names]] }
    },
    true,
  ),
}
