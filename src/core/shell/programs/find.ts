/** find, which lists, but can also delete, write and start programs. */
import { type Use, uses } from '../access'
import { resultOf } from '../pacing'
import { type Arg, foundName, texts, UNKNOWN } from '../parts'
import { OPAQUE } from '../scope'
import { ACTION, search, type Term } from './find-expression'
import { orHere } from './options'
import type { Behaviour, Call } from './program'

const BARE = /^-(empty|readable|writable|executable|true|false|depth|xdev|mount|quit|ls|print0?|prune|delete)$/
const VALUED =
  /^-(i?(name|path|wholename|regex)|regextype|x?type|(min|max)depth|size|[acm](time|min)|newer(mt)?|perm|user|group|links|printf|fprint0?|fls)$/
const EXEC = /^-(exec|ok)(dir)?$/
const OPERATOR = /^([!()]|-(not|a|and|o|or))$/
/** These leave everything, or every file, to be found. */
const NO_FILTER = /^-(depth|xdev|mount|(min|max)depth|true)$/
/** Links, pipes, sockets and devices are not the bulk of any folder. */
const RARE_TYPES = /^[lpsbc](,[lpsbc])*$/

export function find({ args, cwd }: Call): Behaviour {
  const first = args.findIndex(({ text }) => /^[-!(]/.test(text))
  const starts = orHere(first < 0 ? args : args.slice(0, first))
  const terms = termsOf(first < 0 ? [] : args.slice(first))
  const named = (pattern: RegExp): Term[] => terms.filter(({ name }) => pattern.test(name))
  const odd = terms.find(({ name }) => ![BARE, VALUED, EXEC, OPERATOR].some((known) => known.test(name)))
  const opaque = args.some((arg) => arg.opaque)
  const names = (): string[] | undefined =>
    odd || opaque ? undefined : resultOf(['find', cwd, texts(args)], search(texts(starts), terms, cwd))

  const deletion = terms.findIndex(isDeletion)
  const deletes = deletion >= 0
  // A test that comes after the deletion spares nothing.
  const takesAll = !terms.slice(0, deletes ? deletion : undefined).some(narrows)
  const found = (): Arg[] => {
    if (takesAll && deletes) return starts
    const each = names()?.filter((name) => takesAll || !texts(starts).includes(name))
    const standIns = starts.map(({ text }) => ({ ...OPAQUE, text: `${text}/${UNKNOWN}_` }))
    return each?.map(foundName) ?? standIns
  }
  const files: Use[] = [
    ...uses('list', starts),
    ...uses(
      'write',
      named(/^-(fprint|fls)/).flatMap((term) => term.args),
    ),
    ...(deletes ? uses(takesAll ? 'erase' : 'write', found()) : []),
  ]
  const onlyNames = named(ACTION).every(({ name }) => /^-print0?$/.test(name))
  const unknown = odd ?? named(/^-(exec|ok)dir$/)[0]
  return {
    reads: files.length === starts.length && !deletes,
    does: deletes ? 'deletes files' : 'writes a file',
    unclear: unknown
      ? `has ${unknown.name}, which is not known to be harmless`
      : opaque
        ? 'has an argument that is known only when it runs'
        : undefined,
    files,
    runs: named(EXEC).map((term) => substitute(term.args, found())),
    output: onlyNames ? { lines: names, approximate: true } : undefined,
  }
}

const isDeletion = ({ name, args }: Term): boolean =>
  name === '-delete' || (EXEC.test(name) && /(^|\/)rm$/.test(args[0]?.text ?? ''))

function narrows({ name, args }: Term): boolean {
  const value = args[0]?.text ?? ''
  if (name === '-type') return RARE_TYPES.test(value)
  return name === '-name' ? value !== '*' : !NO_FILTER.test(name) && !ACTION.test(name)
}

/** Puts every name in the place of a lone `{}`. Inside a longer word, a name could be read as code. */
export function substitute(command: Arg[], names: Arg[], marker = '{}'): Arg[] {
  return command.flatMap((arg, index) => {
    if (!arg.text.includes(marker)) return arg
    return arg.text === marker && index > 0 ? names : { ...OPAQUE, text: arg.text.replaceAll(marker, UNKNOWN) }
  })
}

function termsOf(args: Arg[]): Term[] {
  const rest = [...args]
  const terms: Term[] = []
  for (let arg = rest.shift(); arg; arg = rest.shift()) {
    const name = arg.text
    if (!EXEC.test(name)) terms.push({ name, args: rest.splice(0, VALUED.test(name) ? 1 : 0) })
    else {
      const end = rest.findIndex(({ text }, at) => text === ';' || (text === '+' && rest[at - 1]?.text === '{}'))
      terms.push({ name, args: rest.splice(0, end < 0 ? rest.length : end) })
      rest.shift()
    }
  }
  return terms
}
