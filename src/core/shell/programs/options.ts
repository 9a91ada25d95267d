/** Splits arguments as getopt does, against a list of the options that are understood. */
import { type Arg, literal } from '../parts'
import type { Behaviour, Call, Program } from './program'

export interface Options {
  operands: Arg[]
  /** How many operands came before `--`. */
  beforeDashes?: number
  given: { name: string; value?: Arg }[]
  /** Why the arguments are not fully understood. */
  unclear?: string
  has(...names: string[]): boolean
  values(...names: string[]): Arg[]
}

/**
 * `known` lists options with spaces between: `-abc` is three flags, `--name` is one, each `=` that follows stands
 * for a value, and `?` for one that can only be attached. With `untilOperand`, the first operand ends the options.
 */
export function optionScanner(known: string, untilOperand = false): (args: readonly Arg[]) => Options {
  const arities = new Map<string, string>()
  for (const [, dashes, name = '', arity = ''] of known.matchAll(/(--?)([^\s=?]+)([=?]*)/g)) {
    for (const each of dashes === '--' ? [name] : name) arities.set(dashes + each, arity)
  }

  return (args) => {
    const rest = [...args]
    const operands: Arg[] = []
    const given: Options['given'] = []
    let beforeDashes: number | undefined
    let unclear: string | undefined

    /** Says whether the option took what was attached as its value. */
    function take(name: string, attached: string | undefined, from: Arg): boolean {
      const arity = arities.get(name)
      if (arity === undefined) unclear ??= `has the option ${name}, which is not known to be harmless`
      const takesValue = Boolean(arity) || name.startsWith('--')
      const own = takesValue && attached !== undefined ? { ...from, text: attached } : undefined
      const value = own ?? (arity?.startsWith('=') ? rest.shift() : undefined)
      if (arity === '==') rest.shift()
      given.push({ name, value })
      return takesValue
    }

    for (let arg = rest.shift(); arg; arg = rest.shift()) {
      const { text } = arg
      const ended = beforeDashes !== undefined || (untilOperand && operands.length > 0)
      if (ended || !/^-./.test(text)) operands.push(arg)
      else if (text === '--') beforeDashes = operands.length
      else if (/^-\d+$/.test(text)) given.push({ name: '-#', value: literal(text.slice(1)) })
      else if (text.startsWith('--')) take(text.replace(/=.*/s, ''), /=(.*)/s.exec(text)?.[1], arg)
      else for (let at = 1; at < text.length && !take(`-${text[at]}`, text.slice(at + 1) || undefined, arg); ) at++
    }

    const own = untilOperand ? args.slice(0, args.length - operands.length) : args
    if (own.some(({ opaque }) => opaque)) unclear ??= 'has an argument that is known only when it runs'
    const named = (names: string[]): Options['given'] => given.filter(({ name }) => names.includes(name))
    return {
      operands,
      beforeDashes,
      given,
      unclear,
      has: (...names) => named(names).length > 0,
      values: (...names) => named(names).flatMap(({ value }) => value ?? []),
    }
  }
}

/** A program that is described by its options. One that is not understood makes the whole call unclear. */
export function withOptions(
  known: string,
  describe: (options: Options, call: Call) => Behaviour,
  untilOperand = false,
): Program {
  let scan: ReturnType<typeof optionScanner> | undefined
  return (call) => {
    scan ??= optionScanner(known, untilOperand)
    const options = scan(call.args)
    const behaviour = describe(options, call)
    return { ...behaviour, unclear: behaviour.unclear ?? options.unclear }
  }
}

export const orHere = (operands: Arg[]): Arg[] => (operands.length > 0 ? operands : [literal('.')])

/** For a program that a rule must allow anyway, where options are scanned only to find its files. */
export function withAnyOptions(valued: string, describe: (options: Options, call: Call) => Behaviour): Program {
  const scan = optionScanner(valued)
  return (call) => describe(scan(call.args), call)
}
