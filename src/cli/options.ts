import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { messageOf } from '../core/text'
import { type Layer, parseLayer, readLayer, toLayer } from '../node/settings-file'

export const USAGE = `Tiller is a coding agent. It works in the folder that you start it in.

Usage:
  tiller [options]                Chat. There, /help lists commands and keys
  tiller -p PROMPT [options]      Carry out one request, with any piped input
  tiller --demo                   Watch a scripted demo, with no model or key

Chats:
  tiller sessions [QUERY]         List this folder's chats, or search them
  tiller undo SESSION_ID          Take back the last turn and its changes
  tiller redo SESSION_ID          Bring them back
  tiller export SESSION_ID [FILE] Write Markdown or HTML, without secrets

Workflows:
  tiller workflow list
  tiller workflow run NAME [ARGS] ARGS are JSON, or words and flags
  tiller workflow resume SESSION_ID

Set-up:
  tiller login [PROVIDER_OR_URL]  Sign in, or store a key. logout removes it
  tiller trust                    Approve this project's settings and .env
  tiller mcp [login NAME]         Show the MCP servers, or sign in to one

Servers:
  tiller acp                      Serve an editor, such as Zed, over ACP
  tiller share-server --help      Host shared chats

Options:
  -p, --prompt TEXT               What to do. What would ask you is denied
  -r, --resume SESSION_ID         Continue a chat, by its id or its name
      --mode MODE                 build, plan, compose or one of your own
      --yes                       Allow commands, MCP calls and fetches
      --json                      Print one event a line
      --config FILE_OR_JSON       Settings on top of the usual ones
      --device                    With login: use a code, not a local browser
  -v, --version
  -h, --help

Options for the model:
  -m, --model MODEL               As the endpoint names it, or PROVIDER/MODEL
      --provider NAME             openai, azure, anthropic, gemini, deepseek,
                                  mimo, openrouter, ollama, lmstudio, llamacpp
                                  or vllm
      --base-url URL              An OpenAI-compatible endpoint, with its /v1
      --api-key KEY               Other users can see it: prefer TILLER_API_KEY

Exit codes: 0 done, 1 failed, 2 wrong usage, 3 paused as stuck, 130 cancelled.
`

const FLAGS = {
  prompt: { type: 'string', short: 'p' },
  resume: { type: 'string', short: 'r' },
  model: { type: 'string', short: 'm' },
  'base-url': { type: 'string' },
  'api-key': { type: 'string' },
  mode: { type: 'string' },
  provider: { type: 'string' },
  config: { type: 'string' },
  yes: { type: 'boolean' },
  json: { type: 'boolean' },
  device: { type: 'boolean' },
  demo: { type: 'boolean' },
  version: { type: 'boolean', short: 'v' },
  help: { type: 'boolean', short: 'h' },
} as const

export class UsageError extends Error {}

type Parsed = ReturnType<typeof parseArgs<{ options: typeof FLAGS; allowPositionals: true }>>
export type Flags = Parsed['values']

export function parseCommandLine(args: string[]): Parsed {
  const passed = workflowArguments(args)
  try {
    const own = args.filter((_, index) => !passed.has(index))
    const { values, positionals } = parseArgs({ args: own, options: FLAGS, allowPositionals: true })
    return { values, positionals: [...positionals, ...args.filter((_, index) => passed.has(index))] }
  } catch (error) {
    throw new UsageError(messageOf(error))
  }
}

/** The indices of what follows `workflow run NAME`, apart from Tiller's own options. */
function workflowArguments(args: string[]): Set<number> {
  const { tokens } = parseArgs({ args, options: FLAGS, strict: false, tokens: true })
  const [noun, verb, name] = tokens.filter((token) => token.kind === 'positional')
  if (noun?.value !== 'workflow' || verb?.value !== 'run' || !name) return new Set()
  const others = tokens.filter(
    (token) => token.kind === 'positional' || (token.kind === 'option' && !Object.hasOwn(FLAGS, token.name)),
  )
  return new Set(others.map(({ index }) => index).filter((index) => index > name.index))
}

export async function flagLayers({ config, model, provider, yes, 'base-url': baseUrl }: Flags): Promise<Layer[]> {
  const flags = toLayer('The command line', { model, provider, baseUrl, permissionLevel: yes && 'allowAll' })
  if (config === undefined) return [flags]
  if (config.trimStart().startsWith('{')) return [parseLayer('--config', config), flags]
  if (!existsSync(config)) throw new UsageError(`--config: there is no file ${config}.`)
  return [await readLayer(resolve(config)), flags]
}
