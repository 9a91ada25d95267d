/** Finds what is known of a program. */
import { type Arg, texts } from '../parts'
import { windowsParts } from '../windows'
import { BUILTINS } from './builtins'
import { EDITORS } from './editors'
import { find } from './find'
import { FORMATS, formatter } from './formatters'
import { git } from './git'
import { INTERPRETER, interpreter, SHELL, scriptOf, shell } from './interpreters'
import { PACKAGES } from './packages'
import type { Behaviour, Call } from './program'
import { READERS } from './readers'
import { SEARCHES } from './search'
import { tar } from './tar'
import { WRAPPERS } from './wrappers'
import { remove, WRITERS } from './writers'

const PROGRAMS = new Map(
  Object.entries({
    ...BUILTINS,
    ...READERS,
    ...SEARCHES,
    ...EDITORS,
    ...WRITERS,
    ...WRAPPERS,
    ...PACKAGES,
    find,
    git,
    tar,
  }).flatMap(([names, program]) => names.split(' ').map((name) => [name, program] as const)),
)

const VERSION_CHECK =
  /^((node|npm|npx|pnpm|yarn|bun|deno|tsc|ruby|php|perl) (-v|--version)|(python3?|pip3?|uv|cargo|rustc) (-V|--version)|(git|gh|rg|jq|bash|zsh|make|cmake|gcc|g\+\+|clang|docker|dotnet|curl|sed|grep) --version|javac? --?version|go version)$/

const WINDOWS = /^(cmd|powershell|pwsh|remove-item|rd|del|format-volume|clear-disk)$/

export function behaviourOf(call: Call): Behaviour {
  const { name, program, args, cwd, input } = call
  const line = [name, ...texts(args)].join(' ')
  if (program.downloaded) return scriptOf([program])
  // It could be `rm`, and is at least not let do what `rm` may never do.
  if (program.opaque) {
    const files = remove(call).files?.filter(({ mode, arg }) => mode === 'erase' && arg.text !== '.')
    return { hidden: 'starts a program that is known only when it runs', files }
  }
  if (FORMATS.test(line)) return formatter(call)
  if (VERSION_CHECK.test(line)) return { reads: true }
  if (WINDOWS.test(name))
    return input.downloaded ? shell({ ...call, args: [] }) : { parts: windowsParts(line.replace(/ \/\//g, ' /'), cwd) }
  const known = SHELL.test(name) ? shell : INTERPRETER.test(name) ? interpreter : PROGRAMS.get(name)
  const behaviour = known?.(call) ?? {}
  return behaviour.reads && !takesAsFiles(behaviour, [program, ...args])
    ? { ...behaviour, unclear: 'could take the name of a file for something else' }
    : behaviour
}

/** Which of the names that were found really come is not known, so each must be just one more file to look at. */
function takesAsFiles({ files = [], output, runs }: Behaviour, words: Arg[]): boolean {
  const looked = new Set(files.map(({ arg }) => arg))
  const passedOn = new Set(runs?.flat())
  const prints = words[0]?.text === 'echo' && output
  return words.every((word) => !word.found || prints || looked.has(word) || passedOn.has(word))
}
