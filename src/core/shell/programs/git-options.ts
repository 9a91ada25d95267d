/** The options of git that are known neither to write nor to start a program, in the notation of `optionScanner`. */

/** These choose commits or files, so they also go to the command that lists what would be printed. */
const SELECTION = `-nSG= -i --max-count= --skip= --since= --until= --after= --before= --author= --committer= --grep=
  --diff-filter= --all --branches --tags --remotes --cached --staged --merge-base --merges --no-merges --first-parent
  --follow --reverse --topo-order --date-order --no-walk --root`

const PRESENTATION = `-prRusbwzW -UM? -L= --patch --no-patch --unified --stat --shortstat --numstat --dirstat --summary --name-only
  --name-status --check --quiet --exit-code --oneline --graph --decorate --no-decorate --pretty --format --date=
  --abbrev --abbrev-commit --color --no-color --word-diff --color-words --ignore-all-space --ignore-space-change
  --ignore-blank-lines --function-context --find-renames --no-renames --no-ext-diff --no-textconv --minimal --patience
  --histogram --left-right --no-prefix --raw --no-commit-id`

export const HISTORY = `${SELECTION} ${PRESENTATION}`

export const SELECTING = new Set(['-#', '-n', '-S', '-G', '-i', ...(SELECTION.match(/--[\w-]+/g) ?? [])])

export const PRINTS_PATCH = [
  '-p',
  '-u',
  '-L',
  '-U',
  '-W',
  '--patch',
  '--unified',
  '--check',
  '--word-diff',
  '--color-words',
]

export const SUMMARY = [
  '-s',
  '--no-patch',
  '--raw',
  '--stat',
  '--shortstat',
  '--numstat',
  '--name-only',
  '--name-status',
  '--quiet',
]

export const GREP = '-cEFhHiIlLnoPqvw -ABCe= --line-number --ignore-case --count --files-with-matches --cached --color'

interface Lister {
  options: string
  /** What the operands must be, where others would make it change something. */
  operands?: RegExp
  /** Options that turn any operands into patterns. */
  listsWith?: string[]
}

const REFS = '--list --contains= --merged --no-merged --points-at= --sort= --format= --color --no-color'
const listsWith = ['-l', '--list', '--merged', '--no-merged']

export const LISTERS: Record<string, Lister> = {
  status: { options: '-sbz -u? --short --branch --porcelain --long --ignored --untracked-files --show-stash' },
  blame: { options: '-eflnpstw -L= --porcelain --line-porcelain --date= --show-email' },
  branch: { options: `-alrv --all --remotes --verbose --show-current ${REFS}`, operands: /^$/, listsWith },
  tag: { options: `-l -n? ${REFS}`, operands: /^$/, listsWith },
  remote: { options: '-v --verbose', operands: /^(get-url \S+)?$/ },
  worktree: { options: '--porcelain', operands: /^list$/ },
  submodule: { options: '--recursive', operands: /^(status)?$/ },
  'symbolic-ref': { options: '-q --short', operands: /^\S+$/ },
  'rev-parse': {
    options: `-q --abbrev-ref --short --verify --show-toplevel --show-prefix --show-cdup --git-dir --git-common-dir
      --absolute-git-dir --is-inside-work-tree --is-bare-repository --is-shallow-repository --symbolic-full-name`,
  },
  'rev-list': { options: `${SELECTION} --count --left-right --max-parents=` },
  'ls-files': {
    options: '-cdimosz --cached --deleted --modified --others --ignored --stage --exclude-standard --error-unmatch',
  },
  'ls-tree': { options: '-dlrtz --name-only --full-tree' },
  shortlog: { options: '-ens --summary --numbered --email --all --no-merges --since=' },
  describe: { options: '--tags --always --dirty --long --abbrev' },
  'merge-base': { options: '--is-ancestor --fork-point' },
  'for-each-ref': { options: `--count= ${REFS}` },
  'show-ref': { options: '--heads --tags --verify' },
  'check-ignore': { options: '-vq' },
  'count-objects': { options: '-vH' },
  version: { options: '' },
}
