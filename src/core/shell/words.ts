/** Turns a parsed word into the arguments that a program would get, and reports the commands inside it. */
import type { ArithmeticExpression, ParameterExpansionPart, ParsedScript, Word, WordPart } from 'unbash'
import { expand, expandTilde, mask, unmask } from './expansion'
import { type Arg, literal, type Stream, UNKNOWN } from './parts'
import { OPAQUE, type Scope } from './scope'

export interface WordContext {
  cwd: string
  variables: Scope['variables']
  /** Judges a nested script, and gives what it prints. */
  substitute(script: ParsedScript | undefined): Stream
  doubt(reason: string): void
}

type Wordlike = Pick<Word, 'text' | 'parts'>

const SECRET_VARIABLE = /(^|_)(\w*KEY|TOKEN|SECRET|PASS(WORD|WD)?|CREDENTIALS?)(_|$)/
/** These operations compute text from text. The others assign, or evaluate a value as code. */
const PURE_OPERATION = /^(:?[-+?]|##?|%%?|\/[/#%]?|\^\^?|,,?)$/

export function expandWord(word: Wordlike, context: WordContext): Arg[] {
  const whole = maskWord(word, context, false)
  const args = expand(whole.text, context.cwd) ?? [{ text: UNKNOWN, opaque: 'words' }]
  if (args.length === 0 && /["']/.test(word.text)) return [literal('')]
  return args.map((arg) =>
    whole.opaque || (arg.text.includes(UNKNOWN) && !word.text.includes(UNKNOWN))
      ? { opaque: whole.opaque ?? 'word', downloaded: whole.downloaded, commit: whole.commit, ...arg }
      : { ...arg, downloaded: whole.downloaded, found: whole.found },
  )
}

/** A word where the shell neither splits nor matches files, such as the value in an assignment. */
export function expandValue(word: Wordlike, context: WordContext): Arg {
  const whole = maskWord(word, context, true)
  const text = unmask(expandTilde(whole.text, context.cwd))
  return { ...whole, text, opaque: whole.opaque ?? (text.includes(UNKNOWN) ? 'word' : undefined) }
}

/** Bash evaluates a variable's value here as an expression, which can hold a command. */
export function checkArithmetic(node: ArithmeticExpression | undefined, context: WordContext): void {
  if (node?.type === 'ArithmeticGroup') checkArithmetic(node.expression, context)
  else if (node?.type === 'ArithmeticBinary' && !/(^|[^=!<>]|<<|>>)=$/.test(node.operator)) {
    checkArithmetic(node.left, context)
    checkArithmetic(node.right, context)
  } else if (node?.type === 'ArithmeticWord') {
    if (node.parts) expandValue({ text: node.value, parts: node.parts }, context)
    checkNumber(context.variables.get(node.value.replace(/^\$/, '')) ?? literal(node.value), context)
  } else {
    if (node?.type === 'ArithmeticCommandExpansion') context.substitute(node.script)
    context.doubt('Its arithmetic sets a variable or uses a value that is not known beforehand.')
  }
}

export function checkNumber({ text }: Arg, context: WordContext): void {
  if (!/^-?\d+$/.test(text)) context.doubt('Its arithmetic uses a value that is not known to be a number.')
}

function maskWord({ text, parts }: Wordlike, context: WordContext, quoted: boolean): Arg {
  return parts ? concat(parts.map((part) => maskPart(part, context, quoted))) : literal(maskEscapes(text))
}

const maskEscapes = (raw: string): string =>
  raw.replace(/\\(.)|\s/gs, (space, char?: string) => (char === '\n' ? '' : mask(char ?? space)))

function concat(pieces: Arg[]): Arg {
  const unknown = pieces.filter(({ opaque }) => opaque)
  return {
    text: pieces.map(({ text }) => text).join(''),
    opaque: pieces.some(({ opaque }) => opaque === 'words') ? 'words' : unknown[0]?.opaque,
    commit: unknown.length === 1 ? unknown[0]?.commit : undefined,
    downloaded: pieces.some(({ downloaded }) => downloaded),
    found: pieces.some(({ found }) => found),
  }
}

function maskPart(part: WordPart, context: WordContext, quoted: boolean): Arg {
  // Without quotes a value is split at spaces and matched against files, but its braces and tildes are plain.
  const inserted = (value: Arg): Arg => ({
    text: quoted ? mask(value.text) : mask(value.text, /[{},~]/g),
    opaque: value.opaque && (quoted && !part.text.includes('@') ? 'word' : 'words'),
    downloaded: value.downloaded,
    found: value.found,
  })
  const enclosed = (open: string, parts: readonly WordPart[], close: string): Arg =>
    concat([literal(open), ...parts.map((inner) => maskPart(inner, context, quoted)), literal(close)])

  switch (part.type) {
    case 'Literal':
      return literal(maskEscapes(part.text))
    case 'SingleQuoted':
      return literal(mask(part.value))
    case 'AnsiCQuoted':
      return literal(mask(part.value.split('\0')[0] ?? ''))
    case 'DoubleQuoted':
    case 'LocaleString':
      return concat(
        part.parts.map((inner) =>
          inner.type === 'Literal' ? literal(mask(inner.value)) : maskPart(inner, context, true),
        ),
      )
    case 'Glob':
      return part.parts ? enclosed('[', part.parts, ']') : literal(part.text)
    case 'BraceExpansion':
      return part.parts ? enclosed('{', part.parts, '}') : literal(maskEscapes(part.text))
    case 'SimpleExpansion':
      return inserted(variable(part.text.slice(1), context))
    case 'ParameterExpansion':
      return inserted(parameter(part, context))
    case 'CommandExpansion': {
      if (part.text.startsWith('${')) context.doubt('It has a substitution that can change the shell itself.')
      const { lines, approximate, downloaded, commit } = context.substitute(part.script)
      if (commit) return { ...inserted(OPAQUE), commit }
      const known = lines?.()
      return inserted(
        known && !(approximate && quoted) ? { text: known.join('\n'), found: approximate } : { ...OPAQUE, downloaded },
      )
    }
    case 'ProcessSubstitution':
      return { text: '/dev/fd/63', downloaded: context.substitute(part.script).downloaded }
    case 'ArithmeticExpansion':
      checkArithmetic(part.expression, context)
      return OPAQUE
    case 'ExtendedGlob':
      context.doubt(`The pattern ${part.text} means different things to different shells.`)
      return concat([enclosed('', part.parts ?? [], ''), OPAQUE])
  }
}

function variable(name: string, { cwd, variables, doubt }: WordContext): Arg {
  const known = variables.get(name)
  if (!known && SECRET_VARIABLE.test(name)) doubt(`$${name} may hold a secret.`)
  return known ?? (name === 'PWD' ? literal(cwd) : OPAQUE)
}

function parameter(part: ParameterExpansionPart, context: WordContext): Arg {
  const { prefix, index, operation } = part
  const value = variable(part.parameter, context)
  const inner = [index, ...Object.values(operation ?? {})].filter((field): field is Word => field?.type === 'Word')
  for (const word of inner) expandValue(word, context)
  if (
    prefix === '!' ||
    index ||
    !/^(\w+|[@*#?$!-])$/.test(part.parameter) ||
    (operation && !PURE_OPERATION.test(operation.operator))
  ) {
    context.doubt(`${part.text} can set a variable or run a command hidden in one.`)
  }
  if (prefix || index) return OPAQUE
  if (!operation || (/^:?[-?]$/.test(operation.operator) && value.text && !value.opaque)) return value
  // `${name:?}` cannot be empty, and nor must what stands in for it be.
  return operation.operator === ':?' ? { ...OPAQUE, text: `${UNKNOWN}_` } : OPAQUE
}
