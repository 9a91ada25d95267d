/** The subcommands of git that print commits and changes, and how to learn which files they would print. */
import { existsSync } from 'node:fs'
import { type Use, uses } from '../access'
import { within } from '../disk'
import { type Arg, type CommitQuery, literal, texts, UNKNOWN } from '../parts'
import { HISTORY, PRINTS_PATCH, SELECTING, SUMMARY } from './git-options'
import { type Options, optionScanner } from './options'
import type { Behaviour } from './program'

export interface Place {
  cwd: string
  /** The top of the repository, if there is one. */
  top?: string
}

export const scanHistory = optionScanner(HISTORY)

/** A substituted commit, alone or at the start of a range. */
const COMMIT = new RegExp(String.raw`^${UNKNOWN}(\.\.[\w./~^@-]*)?$`)
/** `-L` takes `start,end:file` or `:function:file`. */
const LINE_RANGE = /^:?[^:\\]+:([^:]+)$/

/** A commit that git can be asked for is as good as known. Not as an option's value: if empty, the next word would be. */
function scanWithCommit(words: Arg[], cwd: string): Options & { commit?: CommitQuery } {
  const word = words.find(({ text, commit }) => commit?.cwd === cwd && COMMIT.test(text))
  if (!word) return scanHistory(words)
  const standIn = literal(word.text)
  const options = scanHistory(words.map((each) => (each === word ? standIn : each)))
  return options.operands.includes(standIn) ? { ...options, commit: word.commit } : scanHistory(words)
}

export function history(command: string[], words: Arg[], { cwd, top }: Place): Behaviour {
  const options = scanWithCommit(words, cwd)
  const commit = options.commit?.args
  const { operands, given, has, unclear, beforeDashes } = options
  if (has('-L') && !unclear)
    return command[0] === 'log' ? lineHistory(options, { cwd, top }, commit) : { unclear: 'has -L out of place' }
  // `REVISION:path` names a file from the top of the repository.
  const blobs = texts(operands).flatMap((text) => /^[^:]*:(?:\d:)?(?![!^(/])(.+)/s.exec(text)?.[1] ?? [])
  const files: Use[] = [
    ...uses(
      'read',
      blobs.map((path) => literal(path.startsWith('./') ? path : within(top ?? cwd, path))),
    ),
    ...uses('write', options.values('--output')),
  ]
  const patch = has(...PRINTS_PATCH) || (/^(diff|show)$/.test(command[0] ?? '') && !has(...SUMMARY))
  // Outside a repository, diff compares any two files or folders.
  files.push(...uses(patch ? 'read' : 'list', operands, top ? undefined : {}))
  if (unclear || !top || (!patch && command[0] !== 'show')) return { reads: true, unclear, files }

  const selection = given.flatMap(({ name, value }) => {
    if (!SELECTING.has(name)) return []
    return value ? `${name === '-#' ? '-' : name}${name.startsWith('--') ? '=' : ''}${value.text}` : name
  })
  // A bare hash could be that of a secret file's content, so it must be a commit's.
  const isHash = (text: string): boolean => /^[\da-f]{4,}(\^\{\w*\})?$/i.test(text) && !existsSync(within(cwd, text))
  const targets = texts(operands).map((text) => (isHash(text) ? `${text}^{commit}` : text))
  if (beforeDashes !== undefined) targets.splice(beforeDashes, 0, '--')
  const quiet = command[0] === 'diff' || command[0] === 'stash' ? [] : ['--format=']
  const names = patch ? ['--name-only', '-z', '--no-renames'] : ['--no-patch']
  const args = [...command, ...names, '--no-ext-diff', '--no-textconv', ...quiet, ...selection, ...targets]
  const failsAlike = !texts(operands).some(isHash)
  const needless = failsAlike && (!patch || (blobs.length === operands.length && blobs.length > 0))
  return { reads: true, files, revealed: needless ? undefined : { cwd, top, args, commit, failsAlike } }
}

/** `git log -L` prints one file, under every name that it has had. */
function lineHistory({ operands, given, values }: Options, { cwd, top }: Place, commit?: string[]): Behaviour {
  const [file, ...others] = new Set(texts(values('-L')).map((range) => LINE_RANGE.exec(range)?.[1]))
  if (!file || others.length > 0) return { unclear: 'has line ranges that Tiller does not follow' }
  const refs = given.map(({ name }) => name).filter((name) => /^--(all|branches|tags|remotes)$/.test(name))
  const args = ['log', '--follow', '--name-only', '-z', '--format=', ...refs, ...texts(operands), '--', file]
  const revealed = top ? { cwd, top, args, commit, failsAlike: false } : undefined
  return { reads: true, files: uses('read', [literal(file)]), revealed }
}
