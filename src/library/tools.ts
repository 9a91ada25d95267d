/** The caller's own tools. */
import { addAbortListener } from 'node:events'
import * as z from 'zod/mini'
import type { Feature } from '../core/feature'
import { Denied } from '../core/permissions'
import { clip, oneLine } from '../core/text'
import type { Prepared, Result, Tool } from '../core/tool'
import type { Arguments } from '../core/toolbox'
import type { Tool as OwnTool } from './types'

/** What every provider accepts. */
const NAME = /^[\w-]{1,64}$/
/** How many characters of a result the sidebar shows. */
const SHOWN = 4000

export const toolsFeature = (tools: readonly OwnTool[]): Feature => ({ tools: tools.map(adapt) })

function adapt(own: OwnTool): Tool<Arguments> {
  const { name = '', description, parameters = { type: 'object', properties: {} }, readOnly = false } = own
  if (!NAME.test(name)) throw new TypeError(`A tool's name has 1 to 64 letters, digits, _ or -, unlike "${name}".`)
  if (parameters.type !== 'object') throw new TypeError(`The parameters of ${name} must have the type "object".`)
  if (typeof own.run !== 'function') throw new TypeError(`The tool ${name} has no run function.`)
  return {
    ...{ name, description },
    // It lets anything through to `prepare`, and shows the model the caller's schema.
    schema: z.any().register(z.globalRegistry, parameters),
    label: () => ({ action: 'use', subject: name }),
    async prepare(given, { policy, signal }): Promise<Prepared> {
      const args = await validate(name, parameters, given)
      // Giving the tool was the permission, but a mode or a rule that would deny an MCP tool denies this too.
      const verdict = await policy({ mcp: { name, readOnly } })
      if (verdict.kind === 'deny') throw new Denied(`Blocked. ${verdict.reason}`)
      return { effects: { exclusive: !readOnly }, run: () => run(own, args, signal) }
    },
  }
}

async function validate(name: string, parameters: Arguments, given: Arguments): Promise<Arguments> {
  const { Validator } = await import('@cfworker/json-schema')
  const validator = new Validator(structuredClone(parameters), '2020-12', false)
  // The engine drops null arguments, so those that are required are put back.
  const required = Array.isArray(parameters.required) ? parameters.required : []
  const args = { ...Object.fromEntries(required.map((key) => [key, null])), ...given }
  if (validator.validate(args).valid) return args
  const problems = validator
    .validate(given)
    .errors.map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`)
  throw new Error(`Invalid arguments. ${oneLine(problems.join(' '), 600)} ${name} takes ${JSON.stringify(parameters)}`)
}

/** A tool that ignores the signal does not hold up a cancellation. */
async function run(own: OwnTool, args: Arguments, signal: AbortSignal): Promise<Result> {
  const value = await new Promise((resolve, reject) => {
    const listener = addAbortListener(signal, () => reject(signal.reason))
    const running = (async () => own.run(args, { signal }))()
    running.then(resolve, reject).finally(() => listener[Symbol.dispose]())
  })
  const text = typeof value === 'string' ? value : (JSON.stringify(value) ?? 'Done.')
  return { text, view: { type: 'text', text: clip(text, SHOWN) } }
}
