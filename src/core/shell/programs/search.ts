/** Recursive searches, and what each would pass over. */
import { uses } from '../access'
import type { Entry } from '../disk'
import { wildcard } from '../expansion'
import { type Arg, type Descent, someOf, texts } from '../parts'
import { searchedNames } from './names'
import { type Options, orHere, withOptions } from './options'
import type { Programs } from './program'

const GREP = `-abcEFGhHiIlLnoPqrRsvwxzZ -ABCefm= --regexp= --file= --include= --exclude= --exclude-dir= --recursive
  --dereference-recursive --line-number --ignore-case --invert-match --count --files-with-matches --files-without-match
  --only-matching --word-regexp --fixed-strings --extended-regexp --perl-regexp --color --colour --quiet --no-filename
  --with-filename --no-messages --null --text --line-buffered --binary-files= --max-count= --context= --after-context=
  --before-context=`

const RIPGREP = `-0.abcFHiIlLnNoPqsSuUvwx -ABCdefgmMrtT= --regexp= --file= --glob= --iglob= --type= --type-not= --files
  --hidden --no-ignore --no-ignore-vcs --follow --line-number --no-line-number --ignore-case --smart-case --case-sensitive
  --invert-match --count --count-matches --files-with-matches --files-without-match --only-matching --word-regexp
  --fixed-strings --pcre2 --multiline --multiline-dotall --heading --no-heading --no-filename --with-filename --no-messages
  --json --vimgrep --column --stats --trim --null --quiet --text --color= --sort= --replace= --max-count= --max-depth=
  --max-columns= --context= --after-context= --before-context=`

/** The endings of ripgrep's commonest file types. Any other type is taken to match every file. */
const TYPES = new Map([
  ['ts', '*.{ts,tsx,cts,mts}'],
  ['js', '*.{js,jsx,cjs,mjs,vue}'],
  ['py', '*.{py,pyi}'],
  ['rust', '*.rs'],
  ['go', '*.go'],
  ['java', '*.{java,jsp,jspx,properties}'],
  ['css', '*.{css,scss}'],
  ['md', '*.{md,markdown,mdown,mdwn,mdx,mkd,mkdn}'],
])

export const SEARCHES: Programs = {
  'grep egrep fgrep': withOptions(GREP, (options, call) => {
    const { has, values } = options
    const paths = searched(options)
    const patternFiles = uses('read', values('-f', '--file'))
    if (!has('-r', '-R', '--recursive', '--dereference-recursive')) {
      const filters = paths.length === 0 && options.given.every(({ name }) => /^-[viEFew]$/.test(name))
      return {
        reads: true,
        files: [...patternFiles, ...uses('read', paths)],
        output: filters ? someOf(call.input) : undefined,
      }
    }
    const [included, excluded] = [texts(values('--include')), texts(values('--exclude'))]
    // The last option that matches wins, and if an exclusion comes first, what none matches is searched.
    const inOrder = options.given.filter(({ name }) => /^--(in|ex)clude$/.test(name))
    const excludesLast = inOrder.slice(0, included.length).every(({ name }) => name === '--include')
    const [wanted, unwanted] = excludesLast ? [anyOf(included), surely(excluded)] : [anyOf([]), surely([])]
    const unwantedFolder = surely(texts(values('--exclude-dir')))
    const descent: Descent = {
      followsLinks: has('-R', '--dereference-recursive'),
      skips: (entry) =>
        entry.kind === 'folder' ? unwantedFolder(entry) : entry.kind === 'file' && (!wanted(entry) || unwanted(entry)),
    }
    const output = printsNames(options) ? searchedNames(call, paths, descent) : undefined
    return { reads: true, files: [...patternFiles, ...uses('read', orHere(paths), descent)], output }
  }),

  rg: withOptions(RIPGREP, (options, call) => {
    const { has, values, given } = options
    if (has('--files')) return { reads: true, files: uses('list', orHere(options.operands)) }
    const globs = texts(values('-g', '--glob', '--iglob'))
    const types = texts(values('-t', '--type')).map((type) => TYPES.get(type) ?? '*')
    const included = globs.filter((glob) => !glob.startsWith('!'))
    const lastIncluded = globs.findLastIndex((glob) => !glob.startsWith('!'))
    const unwanted = surely(globs.slice(lastIncluded + 1).map((glob) => glob.replace(/^!(\*\*\/)?/, '')))
    // A glob or a type that matches brings a hidden file back, and a glob brings back an ignored one too.
    const chosen = [...included.map((glob) => glob.replace(/^.*\//, '')), ...types]
    const wanted = anyOf(chosen)
    const unrestricted = given.filter(({ name }) => name === '-u').length
    const hidden = has('--hidden', '-.') || unrestricted > 1
    const descent: Descent = {
      followsLinks: has('-L', '--follow'),
      obeysIgnoreFiles: unrestricted === 0 && included.length === 0 && !has('--no-ignore', '--no-ignore-vcs'),
      skips(entry): boolean {
        if (unwanted(entry)) return true
        if (chosen.length > 0 && wanted(entry)) return false
        return (entry.name.startsWith('.') && !hidden) || (entry.kind === 'file' && chosen.length > 0)
      },
    }
    const paths = searched(options)
    const files = uses('read', call.input.piped ? paths : orHere(paths), descent)
    const output = printsNames(options) && files.length > 0 ? searchedNames(call, paths, descent) : undefined
    return { reads: true, files: [...uses('read', values('-f', '--file')), ...files], output }
  }),
}

const printsNames = ({ has, unclear }: Options): boolean =>
  has('-l', '--files-with-matches') &&
  !has('-c', '--count', '--count-matches', '--json', '--stats', '--vimgrep', '--color', '--colour') &&
  !unclear

/** The first operand is the pattern, unless an option gave that. */
const searched = ({ operands, has }: Options): Arg[] => operands.slice(has('-e', '--regexp', '-f', '--file') ? 0 : 1)

/** Whether a name may match one of the globs, if there are any. Syntax that is not followed matches everything. */
function anyOf(globs: string[]): (entry: Entry) => boolean {
  const choices = globs.flatMap((glob) => {
    const [, before, list, after] = /^([^{}]*)\{([^{}]*)\}([^{}]*)$/.exec(glob) ?? []
    return list?.split(',').map((choice) => before + choice + after) ?? glob
  })
  const patterns = choices.map((glob) => wildcard(/[{}\\/]|^$/.test(glob) ? '*' : glob, 'i'))
  return ({ name }) => patterns.length === 0 || patterns.some((pattern) => pattern.test(name))
}

/** Whether a name certainly matches one of the globs. */
function surely(globs: string[]): (entry: Entry) => boolean {
  const patterns = globs.filter((glob) => !/[[{\\/]/.test(glob)).map((glob) => wildcard(glob))
  return ({ name }) => patterns.some((pattern) => pattern.test(name))
}
