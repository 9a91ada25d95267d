/** git: which subcommands only look, what they print, and where the others write. */
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { uses } from '../access'
import { findRepository, realPathOf, within } from '../disk'
import { type Arg, type GitListing, literal, type Stream, spell, texts } from '../parts'
import { destinations } from './git-destinations'
import { history, type Place, scanHistory } from './git-history'
import { GREP, LISTERS, PRINTS_PATCH } from './git-options'
import { trackedNames } from './names'
import { type Options, optionScanner, withOptions } from './options'
import type { Behaviour, Call, Program } from './program'

const scanGlobal = optionScanner('-P -Cc= --no-pager --no-optional-locks --version --git-dir= --work-tree=', true)
const scanCatFile = optionScanner('-epst')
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
  if (/^(diff|show|log)$/.test(name)) return history([name], args, place)
  if (name === 'diff-tree') return history([name, '-r'], args, place)
  if (name === 'cat-file') return catFile(scanCatFile(args), place)
  if (name === 'stash' && action?.text === 'show') return history([name, 'show'], rest, place)
  if (/^(stash list|reflog( show)?)$/.test([name, action?.text].join(' ').replace(/ (-.*)?$/, ''))) {
    const options = scanHistory(args)
    return { reads: !options.has(...PRINTS_PATCH), unclear: options.unclear }
  }
  if (name === 'grep') return grep(scanGrep(args), place)
  if (name === 'config') return config({ ...call, args })

  const lister = listers.get(name)
  const acts = { files: uses('write', destinations(name, args)) }
  if (!lister) return acts
  const options = lister.scan(args)
  const { operands, unclear, has } = options
  const listing = lister.operands?.test(texts(operands).join(' ')) !== false || has(...(lister.listsWith ?? []))
  if (unclear || !listing) return acts
  return {
    reads: true,
    files: uses(name === 'blame' ? 'read' : 'list', operands),
    output: outputOf(name, args, options, place),
  }
}

/** Given an object, `git show -s` prints what `cat-file -p` does. */
function catFile({ operands, has, unclear }: Options, place: Place): Behaviour {
  if (unclear) return {}
  return has('-p') || operands.length > 1 ? history(['show'], [literal('-s'), ...operands], place) : { reads: true }
}

/** What a subcommand that only looks will print, where that can be told. */
function outputOf(name: string, args: Arg[], { operands, given }: Options, { cwd }: Place): Stream | undefined {
  if (name === 'ls-files' && given.every((option) => option.name === '-z')) return trackedNames(cwd, operands)
  // After `2>&1` an error would hand these words on, so none may pass for an option.
  const plain = texts(args).every((text) => /^[\w@][\w./~^@{}-]*$/.test(text))
  if (name === 'merge-base' && plain) return { commit: { cwd, args: [name, ...texts(args)] } }
  if (name !== 'rev-parse' || texts(args).join(' ') !== '--show-toplevel') return undefined
  const top = findRepository(realPathOf(cwd))?.top
  return top ? { lines: () => [top] } : undefined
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
