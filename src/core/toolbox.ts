/** Turns tools into what the model is offered, and the model's calls back into tools. */
import * as z from 'zod/mini'
import type { ToolSpec } from '../protocol/entries'
import type { StepLabel } from '../protocol/steps'
import { oneLine } from './text'
import type { Tool } from './tool'
import type { Workspace } from './workspace'

const DISPATCHER = 'tool'

/** Of a tool through which others are called. */
export const DISPATCH_PARAMETERS = {
  type: 'object',
  properties: { name: { type: 'string' }, arguments: { type: 'object' } },
  required: ['name'],
}

export type Arguments = Record<string, unknown>

export interface Toolbox {
  tools: Tool[]
  specs: ToolSpec[]
}

export function createToolbox(tools: Tool[]): Toolbox {
  const specs = tools.filter((tool) => !tool.onDemand && !tool.unlisted).map(specOf)
  const rare = tools.filter((tool) => tool.onDemand)
  return { tools, specs: rare.length > 0 ? [...specs, dispatcherSpec(rare)] : specs }
}

export const specOf = (tool: Tool): ToolSpec => ({
  name: tool.name,
  description: tool.description,
  parameters: parameters(tool),
})

/** Gives nothing unless the text is a JSON object. Models send no text at all for a call without arguments. */
export function parseArguments(json: string): Arguments | undefined {
  try {
    return asArguments(JSON.parse(json.trim() || '{}'))
  } catch {
    return undefined
  }
}

/** Throws an error that tells the model how to correct the call. */
export function resolveCall(toolbox: Toolbox, name: string, given: Arguments): { tool: Tool; args: unknown } {
  const { tool, args, wanted } = dispatch(toolbox, name, given)
  if (!tool) {
    const names = toolbox.tools.flatMap((each) => (each.unlisted ? [] : each.name))
    throw new Error(`There is no tool "${wanted}". Use one of: ${names.join(', ')}.`)
  }
  // Models often spell an unused optional argument as null.
  const parsed = tool.schema.safeParse(Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null)))
  if (parsed.success) return { tool, args: parsed.data }
  const wrong = [...new Set(parsed.error.issues.map((issue) => issue.path.join('.')))].join(', ')
  throw new Error(`Missing or invalid: ${wrong}. ${tool.name} takes ${JSON.stringify(parameters(tool))}`)
}

/** How a call looks, however incomplete or wrong its arguments are. */
export function describeCall(
  toolbox: Toolbox,
  roots: Workspace['roots'],
  name: string,
  given: unknown,
): { label: StepLabel; draft?: string } {
  const { tool, args, wanted } = dispatch(toolbox, name, asArguments(given) ?? {})
  if (!tool) return { label: { action: 'use', subject: oneLine(wanted, 80) } }
  const shape = tool.schema instanceof z.ZodMiniObject ? tool.schema.shape : {}
  const valid = Object.fromEntries(
    Object.entries(args).filter(([key, value]) => shape[key] && z.safeParse(shape[key], value).success),
  )
  return { label: tool.label(valid, roots), draft: tool.draft?.(valid) }
}

function dispatch(toolbox: Toolbox, name: string, given: Arguments): { tool?: Tool; args: Arguments; wanted: string } {
  const dispatched = name === DISPATCHER
  const wanted = dispatched ? String(given.name ?? '') : name
  const inner = typeof given.arguments === 'string' ? parseArguments(given.arguments) : asArguments(given.arguments)
  const args = dispatched ? (inner ?? {}) : given
  const tool = toolbox.tools.find((each) => each.name === wanted)
  if (tool) return { tool, args, wanted }
  const standIn = toolbox.tools.find((each) => each.standsFor?.(wanted))
  return { tool: standIn, args: { name: wanted, arguments: args }, wanted }
}

export function asArguments(value: unknown): Arguments | undefined {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Arguments) : undefined
}

function parameters(tool: Tool): Record<string, unknown> {
  const { $schema: _, ...schema } = z.toJSONSchema(tool.schema, { io: 'input' })
  return schema
}

function dispatcherSpec(tools: Tool[]): ToolSpec {
  const signature = (tool: Tool): string => {
    const { properties = {}, required = [] } = z.toJSONSchema(tool.schema, { io: 'input' })
    const names = Object.keys(properties).map((name) => (required.includes(name) ? name : `${name}?`))
    return `${tool.name}(${names.join(', ')}): ${tool.description}`
  }
  return {
    name: DISPATCHER,
    description: ['Call one of these tools. Omit arguments to get its schema.', ...tools.map(signature)].join('\n'),
    parameters: DISPATCH_PARAMETERS,
  }
}
