/** A model whose server does not parse its call syntax writes calls into its text. */
import type { ToolCall, ToolSpec } from '../../protocol/entries'
import { isRecord, parseJson } from '../json'

/** In each syntax, both patterns capture a name and what it encloses. */
const XML_SYNTAXES = [
  { call: /<function=([\w-]+)>(.*?)<\/function>/gs, argument: /<parameter=(\w+)>(.*?)<\/parameter>/gs },
  { call: /<invoke name="([\w-]+)">(.*?)<\/invoke>/gs, argument: /<parameter name="(\w+)">(.*?)<\/parameter>/gs },
  { call: /<([\w-]+)>(.*?)<\/\1>/gs, argument: /<(\w+)>(.*?)<\/\1>/gs },
]
const WRAPPER = /<(tool_call|function_calls)>(.*?)<\/\1>/gs

/**
 * The calls that make up the whole of a text, each to a tool on offer. There are none if the text has
 * anything else, such as a sentence or a code fence, because then it may be quoting an example.
 */
export function recoverCalls(text: string, tools: ToolSpec[]): ToolCall[] {
  if (!/^\s*[<[{]/.test(text)) return []
  const blocks = elements(text, WRAPPER)?.map(([, inner]) => inner) ?? [text]
  const calls = blocks.flatMap((block) => fromJson(block, tools) ?? fromXml(block, tools) ?? [undefined])
  return calls.every((call) => call !== undefined) ? calls : []
}

/** Whether a text ends in what would be a call if it stood alone, or is one in a code fence. */
export function endsInCall(text: string, tools: ToolSpec[]): boolean {
  const tail = /^\s*```\w*\n(.*)```\s*$/s.exec(text)?.[1] ?? /^<tool_call>.*/ms.exec(text)?.[0] ?? ''
  return recoverCalls(tail, tools).length > 0
}

function fromJson(text: string, tools: ToolSpec[]): (ToolCall | undefined)[] | undefined {
  const json = parseJson(text)
  if (json === undefined) return undefined
  return [json].flat().map((value) => {
    if (!isRecord(value)) return undefined
    const { name, arguments: args = value.parameters } = value
    const tool = tools.find((spec) => spec.name === name)
    // A third key, such as a description, makes it a tool's definition or some other data.
    const isCall = tool && isRecord(args) && Object.keys(value).length === 2
    return isCall ? { id: '', name: tool.name, arguments: JSON.stringify(args) } : undefined
  })
}

function fromXml(text: string, tools: ToolSpec[]): (ToolCall | undefined)[] | undefined {
  for (const syntax of XML_SYNTAXES) {
    const calls = elements(text, syntax.call)?.map(([name, inner]) => {
      const tool = tools.find((spec) => spec.name === name)
      const args = elements(inner, syntax.argument)
      if (!tool || !args) return undefined
      const typed = args.map(([key, value]) => [key, typedValue(tool, key, value)])
      return { id: '', name, arguments: JSON.stringify(Object.fromEntries(typed)) }
    })
    if (calls) return calls
  }
  return undefined
}

/** The name and content of each match, if there is only white space around them. */
function elements(text: string, pattern: RegExp): [string, string][] | undefined {
  if (text.replace(pattern, '').trim() !== '') return undefined
  return [...text.matchAll(pattern)].map(([, name = '', content = '']) => [name, content])
}

/** XML has only text, so the tool's schema says which values are something else. */
function typedValue({ parameters: { properties } }: ToolSpec, key: string, content: string): unknown {
  const text = content.replace(/^\n|\n$/g, '')
  const schema = isRecord(properties) ? properties[key] : undefined
  return isRecord(schema) && schema.type !== 'string' ? (parseJson(text) ?? text) : text
}
