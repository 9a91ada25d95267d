/** git: which subcommands only look, and how to learn which files they would print. */
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { type Use, uses } from '../access'
import { findRepository, walk, within } from '../disk'
import { type Arg, type GitListing, literal, spell, texts } from '../parts'
import { GREP, HISTORY, LISTERS, PRINTS_PATCH, SELECTING, SUMMARY } from './git-options'
import { type Options, optionScanner, withOptions } from './options'
import type { Behaviour, Call, Program } from './program'

interface Place {
  cwd: string
  /** The top of the repository, if there is one. */
  top?: string
}

const scanGlobal = optionScanner('-P -Cc= --no-pager --no-optional-locks --version --git-dir= --work-tree=', true)
const scanHistory = optionScanner(HISTORY)
const scanGrep = optionScanner(GREP)
const listers = new Map(
  Object.entries(LISTERS).map(([name, lister]) => [name, { ...lister, scan: optionScanner(lister.options) }]),
)

export const git: Program = (call) => {
  const global = scanGlobal(call.args)
  const [subcommand, ...args] = global.operands
  const cwd = global.values('-C').reduce((from, { text }) => within(from, text), call.cwd)
  const repository = findRepository(resolve(cwd))
  const behaviour = subcommand ? describe(subcommand.text, args, { cwd, top: repository?.top }, call) : { reads: true }
  const files = (behaviour.files ?? []).map((use) => ({ ...use, arg: { ...use.arg, text: within(cwd, use.arg.text) } }))
  // After a link, `..` leads somewhere else than where the repository was looked for.
  const redirected =
    global.has('-c', '--git-dir', '--work-tree') ||
    repository?.bare ||
    /[^./]\/\.\.(\/|$)/.test(texts(global.values('-C')).join('/'))
  return {
    ...behaviour,
    unclear: redirected ? 'takes settings that can make git run any program' : (global.unclear ?? behaviour.unclear),
    files: [...files, ...uses(behaviour.reads ? 'list' : 'write', [literal(cwd)])],
    alias: spell(['git', ...texts(global.operands)]),
  }
}

function describe(name: string, args: Arg[], place: Place, call: Call): Behaviour {
  const [action, ...rest] = args
  if (/^(diff|show|log)$/.test(name)) return history([name], scanHistory(args), place)
  if (name === 'stash' && action?.text === 'show') return history([name, 'show'], scanHistory(rest), place)
  if (/^(stash list|reflog( show)?)$/.test([name, action?.text].join(' ').replace(/ (-.*)?$/, ''))) {
    const options = scanHistory(args)
    return { reads: !options.has(...PRINTS_PATCH), unclear: options.unclear }
  }
  if (name === 'grep') return grep(scanGrep(args), place)
  if (name === 'config') return config({ ...call, args })

  const lister = listers.get(name)
  if (!lister) return {}
  const { operands, unclear, has } = lister.scan(args)
  const listing = lister.operands?.test(texts(operands).join(' ')) !== false || has(...(lister.listsWith ?? []))
  if (unclear || !listing) return {}
  const tracked = name === 'ls-files' && args.length === 0
  return {
    reads: true,
    files: uses(name === 'blame' ? 'read' : 'list', operands),
    output: tracked ? { lines: () => filesIn(place.cwd), approximate: true } : undefined,
  }
}

function history(command: string[], options: Options, { cwd, top }: Place): Behaviour {
  const { operands, given, has, unclear, beforeDashes } = options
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
  return { reads: true, files, revealed: needless ? undefined : { cwd, top, args, failsAlike } }
}

function grep({ operands, beforeDashes = operands.length, has, unclear }: Options, { cwd, top }: Place): Behaviour {
  const first = has('-e') ? 0 : 1
  const paths = operands.slice(first)
  const revision = operands
    .slice(first, beforeDashes)
    .some(({ text }) => !text.includes('*') && !existsSync(within(cwd, text)))
  const args = ['ls-files', '-z', '--full-name', '--', ...texts(paths)]
  const revealed: GitListing | undefined = top ? { cwd, top, args, failsAlike: true } : undefined
  return {
    reads: !revision,
    does: 'searches files as they were in the past',
    unclear,
    files: uses('list', paths),
    revealed,
  }
}

const config = withOptions(
  '-l --get --get-all --list --global --local --unset --add --replace-all',
  ({ operands, has }) => {
    const [key = '', value] = texts(operands).filter((text, index) => index > 0 || !/^(get|set)$/.test(text))
    // Other keys, such as `http.extraHeader`, can hold a token.
    if (value === undefined && !has('--unset'))
      return { reads: /^(user|core|init|branch|remote|pull|push)\./.test(key) }
    if (has('--global')) return { files: uses('write', [literal(join(homedir(), '.gitconfig'))]) }
    return { files: /^user\.(name|email)$/.test(key) ? [] : uses('write', [literal('.git/config')]) }
  },
)

/** More than git would list, since ignore files are not read. */
function filesIn(folder: string): string[] | undefined {
  const names: string[] = []
  const complete = walk(folder, ({ name, path, kind }) => {
    if (kind !== 'folder') names.push(path.slice(folder.length + 1))
    return kind === 'folder' && name !== '.git' && name !== 'node_modules'
  })
  return complete ? names : undefined
}
