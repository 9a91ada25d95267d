/** Shells, whose scripts are read in turn, and other interpreters, whose code is not. */
import { existsSync } from 'node:fs'
import { expandHome } from '../../paths'
import { type Use, uses } from '../access'
import { within } from '../disk'
import { type Arg, literal, texts } from '../parts'
import { optionScanner } from './options'
import type { Behaviour, Call } from './program'

export const SHELL = /^((ba|z|da|k|a|fi|c|tc)?sh|su|source|\.|cmd|pwsh|powershell)$/
export const INTERPRETER = /^(python[\d.]*|py|node(js)?|deno|bun|tsx|ts-node|ruby|perl|php|lua|osascript|rscript)$/i

const RUNS_DOWNLOAD = 'runs a download without anyone having seen it'
const STDIN = /^(-|\/dev\/stdin|\/dev\/fd\/0)$/

/** An option with its code or module attached, as in `-mjson.tool`. Which letters take one differs by language. */
const ATTACHED_CODE =
  /^(py[\w.]* -[bBdEIOqsSu]*[cm]|perl -[\dalnpstw]*[eE]|ruby -[\dalnpsw]*e|php -r|lua -e|(node(js)?|bun|tsx) --(eval|print)=)./s

const scanShell = optionScanner('-ceuxs -o= --norc --noprofile', true)

/** Words that are joined and then read as a script, as by `eval`. */
export function scriptOf(words: Arg[]): Behaviour {
  if (words.some(({ downloaded }) => downloaded)) return { blocked: RUNS_DOWNLOAD }
  const script = texts(words).join(' ')
  return words.some(({ opaque }) => opaque)
    ? { script, hidden: 'runs code that is known only when it runs' }
    : { script, reads: true }
}

export function shell({ name, args, input }: Call): Behaviour {
  const { operands, has, values, unclear } = scanShell(args)
  const [first, ...parameters] = operands
  // Only these read a script as it is read here, and only without options such as `-o keyword`.
  const alike = /^(ba|da)?sh$/.test(name) && !unclear && texts(values('-o')).every((option) => option === 'pipefail')
  const inline = name === 'su' ? args[texts(args).indexOf('-c') + 1] : has('-c') ? first : undefined
  if (inline) {
    const behaviour = scriptOf([inline])
    return { ...behaviour, reads: alike, parameters }
  }
  if (first && !STDIN.test(first.text) && !has('-s'))
    return first.downloaded ? { blocked: RUNS_DOWNLOAD } : { does: 'runs a script' }
  if (input.downloaded) return { blocked: RUNS_DOWNLOAD }
  return { script: input.lines?.()?.join('\n'), input: {}, hidden: 'runs whatever comes on its input' }
}

export function interpreter({ name, args, cwd, input }: Call): Behaviour {
  const holdsCode = ({ text }: Arg): boolean => ATTACHED_CODE.test(`${name} ${text}`)
  const program = args.find((arg) => holdsCode(arg) || /^(?!-.)|^-[a-z]*[cemp]$|^--eval/.test(arg.text))
  const fromInput = !program || STDIN.test(program.text)
  const code = program?.text.startsWith('-') && !holdsCode(program) ? args[args.indexOf(program) + 1] : program
  if (fromInput ? input.downloaded : code?.downloaded) return { blocked: RUNS_DOWNLOAD }
  const source = [...texts(args), ...((fromInput && input.lines?.()) || [])].join('\n')
  const edited =
    /^(perl|ruby)$/.test(name) && args.some(({ text }) => /^-[0lnp]*i/.test(text))
      ? args.filter((arg) => arg !== code && !arg.text.startsWith('-'))
      : []
  return {
    does: 'runs code that Tiller cannot check',
    unclear: fromInput && input.piped ? 'runs whatever comes on its input' : undefined,
    files: [...quotedFiles(source, cwd), ...uses('write', edited)],
  }
}

/** The files that code names in quotes. */
function quotedFiles(source: string, cwd: string): Use[] {
  const names = [...source.matchAll(/(?<=["'`])[\w./~-]+(?=["'`])/g)].map(([name]) => expandHome(name))
  return uses('mention', [...new Set(names)].filter((name) => existsSync(within(cwd, name))).map(literal))
}
