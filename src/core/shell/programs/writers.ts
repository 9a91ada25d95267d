/** Programs that change files. A rule must allow them, and the files that they name are judged besides. */
import { homedir } from 'node:os'
import { basename, join } from 'node:path'
import { type Use, uses } from '../access'
import { isFolder, within } from '../disk'
import { type Arg, literal } from '../parts'
import { type Options, withAnyOptions } from './options'
import type { Program, Programs } from './program'

const writes = (does: string, valued = '', skip = 0): Program =>
  withAnyOptions(valued, ({ operands }) => ({ does, files: uses('write', operands.slice(skip)) }))

const isRecursive = ({ given }: Options): boolean => given.some(({ name }) => /^(-[rR]|--r(e(c\w*)?)?)$/.test(name))

export const remove = withAnyOptions('', (options) => ({
  does: 'deletes files',
  files: uses(isRecursive(options) ? 'erase' : 'write', options.operands),
}))

/** Where sources end up: in the last operand, or under their own names if that is a folder. */
function transfer({ operands, values }: Options, cwd: string): { sources: Arg[]; written: Use[] } {
  const sources = [...operands]
  const target = values('-t', '--target-directory')[0] ?? (sources.length > 1 ? sources.pop() : literal('.'))
  if (!target) return { sources, written: [] }
  const inside = sources.map((source) => ({
    ...source,
    opaque: source.opaque ?? target.opaque,
    text: `${target.text}/${basename(source.text)}`,
  }))
  return { sources, written: uses('write', isFolder(within(cwd, target.text)) ? inside : [target]) }
}

const TRANSFER = '-tmS= --target-directory= --exclude= --include='

/** `-n` counts only among options that are understood, since another could take it as its value or undo it. */
const RSYNC = `-acDghilnoPpqrtuvz -e= --exclude= --include= --dry-run --archive --recursive --verbose --compress --checksum
  --progress --stats --itemize-changes --delete --delete-after --delete-before --delete-during --delete-excluded`

const download = (valued: string, ...outputs: string[]): Program =>
  withAnyOptions(valued, ({ values }) => ({
    does: 'uses the network',
    files: uses(
      'write',
      values(...outputs).filter(({ text }) => text !== '-'),
    ),
    output: { downloaded: true },
  }))

export const WRITERS: Programs = {
  'rm rimraf': (call) => remove(call.name === 'rm' ? call : { ...call, args: [literal('-r'), ...call.args] }),
  'rmdir unlink shred': writes('deletes files', '-ns='),
  mkdir: writes('makes a folder', '-m='),
  touch: writes('creates or changes files', '-drt='),
  'tee truncate': writes('writes files', '-sr='),

  'chmod chown chgrp': withAnyOptions('', ({ operands }) => ({
    does: 'changes who may use files',
    // In `chmod -x file` the mode passes for an option.
    files: uses('write', operands.slice(operands.length > 1 ? 1 : 0)),
  })),

  'cp install scp': withAnyOptions(TRANSFER, (options, { cwd }) => {
    const { sources, written } = transfer(options, cwd)
    return { does: 'copies files', files: [...uses('read', sources), ...written] }
  }),
  rsync: withAnyOptions(RSYNC, (options, { cwd }) => {
    if (options.has('-n', '--dry-run') && !options.unclear) return { files: uses('list', options.operands) }
    const { sources, written } = transfer(options, cwd)
    const emptied = options.given.some(({ name }) => name.startsWith('--del')) ? options.operands.slice(-1) : []
    return { does: 'copies files', files: [...uses('read', sources), ...written, ...uses('erase', emptied)] }
  }),
  'mv ln': withAnyOptions(TRANSFER, (options, { cwd }) => {
    // A link lets whatever follows in the same command write to its target.
    const { sources, written } = transfer(options, cwd)
    return { does: 'moves or links files', files: [...uses('write', sources), ...written] }
  }),

  dd: ({ args }) => {
    const value = (key: string): Arg[] =>
      args.flatMap((arg) => (arg.text.startsWith(key) ? { ...arg, text: arg.text.slice(key.length) } : []))
    return { does: 'copies raw data', files: [...uses('read', value('if=')), ...uses('write', value('of='))] }
  },
  unzip: withAnyOptions('-d=', ({ values }) => ({ does: 'unpacks files', files: uses('write', values('-d')) })),

  curl: download('-oHdXuAFT= --output= --output-dir=', '-o', '--output', '--output-dir'),
  wget: download(
    '-OPo= --output-document= --directory-prefix=',
    '-O',
    '-P',
    '-o',
    '--output-document',
    '--directory-prefix',
  ),

  tiller: ({ args }) => ({
    files: args.some(({ text }) => text === 'trust') ? uses('write', [literal(join(homedir(), '.tiller'))]) : [],
  }),
}
