/** Reduces calls to what stays the same when a routine is repeated with other versions, files or messages. */
import { parseCommand } from '../../../core/shell'
import { parseArguments } from '../../../core/toolbox'
import type { Workspace } from '../../../core/workspace'
import type { AssistantEntry } from '../../../protocol/entries'
import { purposeOf } from '../../../tools/output/purpose'

export interface Step {
  /** Equal for two steps that do the same job, such as `npm version`. */
  key: string
  /** What was really done. */
  text: string
  /**
   * - `filler`: edits, checks and moving files about. They come anywhere, in any number, so matching passes over them.
   * - `everyday`: part of a routine, but never the reason for one.
   * - `telling`: anything else.
   */
  kind: 'filler' | 'everyday' | 'telling'
  /** Its key is then the file. */
  isEdit?: boolean
}

type Call = AssistantEntry['calls'][number]

const MAX_COMMAND_LENGTH = 2000

const HEREDOC = /(<<-? *["']?(\w+)["']?[^\n]*)\n.*?(?:\n\s*\2(?=\n|$)|$)/gs
const TOKEN = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\$\([^()]*\)|\\.|>&|&>|[^\s;&|()])+|&&|\|\||[;|\n]/gs
const BEFORE_PROGRAM = /^(?:\w+=|-|\d+$|(?:sudo|env|time|timeout|nohup|npx|bunx|uvx|do|then|else)$)/
const INTERPRETER = /^(?:node|tsx|python[\d.]*|ruby|php|perl|(?:ba|z)?sh|pwsh)$/
/** The word after these says what is done. */
const TAKES_VERB = /^(?:(?:gh|aws|az|gcloud) \S+|\S+ (?:run|exec|compose))$/
const VERB = /^[a-z][a-z:_-]*(?:\d[a-z]+)?$/

const FILLER =
  /^(?:cd|mkdir|rm|rmdir|cp|mv|touch|chmod|cat|echo|printf|tee|sed|sleep|export|source|p?kill|for|while|if|done|fi|git (?:add|rm|mv|restore|stash)|(?:new|remove|copy|move)-item)(?: |$)/
const CHECKS_TYPES = /(?:^| )(?:tsc|type-?check|mypy|pyright|ruff|biome)(?: |$)/
const EVERYDAY =
  /^(?:git (?:commit|push|pull|fetch|checkout|switch|branch)|\S+(?: run)? (?:i|ci|install|add|build|dev|start|format|fmt)|make|prettier|black|curl)$/
const MCP_LOOKUP = /__(?:\w+[_-])?(?:get|list|search|read|find|query|fetch|describe|view)(?![a-z])/

/** The spelling in which keys are compared. */
export const plain = (text: string): string =>
  text
    .toLowerCase()
    .replaceAll('\\', '/')
    .replace(/(?<![\w.])\.\//g, '')
    .replace(/(?<![a-z\d])\d+/g, '0')

/** Gives the steps of a call that succeeded. A look-up has none. */
export function stepReader({ roots, shell }: Workspace): (call: Call) => Promise<Step[]> {
  const kinds = new Map<string, Step['kind'] | undefined>()

  /** Reading a command properly is slow, so one stands for all with its program and options. */
  async function kindOf(key: string, words: string[]): Promise<Step['kind'] | undefined> {
    const shape = [key, ...words.flatMap((word) => /^-[a-z-]+|^\d?>/i.exec(word) ?? []), words.length].join(' ')
    if (!kinds.has(shape)) {
      const command = await parseCommand(words.join(' '), roots[0], shell.syntax)
      const isFiller =
        purposeOf(command) === 'check' || CHECKS_TYPES.test(key) || FILLER.test(key) || INTERPRETER.test(key)
      kinds.set(shape, command.readOnly ? undefined : isFiller ? 'filler' : EVERYDAY.test(key) ? 'everyday' : 'telling')
    }
    return kinds.get(shape)
  }

  async function ofCommand(command: string): Promise<Step[]> {
    const steps: Step[] = []
    for (const pipeline of pipelinesOf(command)) {
      const text = pipeline.map((words) => words.join(' ')).join(' | ')
      let step: Step | undefined
      for (const words of pipeline) {
        const key = keyOf(words)
        const kind = key && (await kindOf(key, words))
        if (kind && (!step || step.kind === 'filler')) step = { key, text, kind }
      }
      if (step) steps.push(step)
    }
    return steps
  }

  return async ({ label: { action, subject }, arguments: json }) => {
    if (action === 'edit' || action === 'write')
      return [{ key: plain(subject), text: `${action} ${subject}`, kind: 'filler', isEdit: true }]
    if (action === 'use' && subject.includes('__') && !MCP_LOOKUP.test(subject))
      return [{ key: plain(subject), text: `call the MCP tool ${subject}`, kind: 'telling' }]
    if (action !== 'run') return []
    const command = parseArguments(json)?.command
    return ofCommand(typeof command === 'string' ? command : subject)
  }
}

/** The words of each stage of each pipeline. It is rough, which is enough to compare commands. */
function pipelinesOf(command: string): string[][][] {
  const script = command.slice(0, MAX_COMMAND_LENGTH).replace(HEREDOC, '$1').replaceAll('\\\n', ' ')
  const pipelines: string[][][] = [[[]]]
  for (const token of script.replace(/^[ \t]*#.*/gm, '').match(TOKEN) ?? []) {
    if (token === '|') pipelines.at(-1)?.push([])
    else if (['&&', '||', ';', '\n'].includes(token)) pipelines.push([[]])
    else pipelines.at(-1)?.at(-1)?.push(token)
  }
  return pipelines
}

/** The program, with the script or the verbs that say what it does. */
function keyOf(words: string[]): string {
  const start = words.findIndex((word) => !BEFORE_PROGRAM.test(word))
  if (start < 0) return ''
  const [program = '', ...rest] = words.slice(start)
  const operands = rest.filter(
    (word, index) => !word.startsWith('-') && !/^(?:-C|--prefix)$/.test(rest[index - 1] ?? ''),
  )
  let key = program
  if (INTERPRETER.test(program) && /^[\w./\\-]+$/.test(operands[0] ?? '')) key += ` ${operands.shift()}`
  if (VERB.test(operands[0] ?? '')) key += ` ${operands.shift()}`
  if (TAKES_VERB.test(key) && VERB.test(operands[0] ?? '')) key += ` ${operands.shift()}`
  return plain(key)
}
