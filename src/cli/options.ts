import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { messageOf } from '../core/text'
import { type Layer, parseLayer, readLayer, toLayer } from '../node/settings-file'

export const USAGE = `Usage: tiller -p PROMPT [options]    Carry out a request in this folder
       tiller --demo                 Watch a scripted demo, with no model or key
       tiller sessions [QUERY]       List this folder's chats, or search what they hold
       tiller undo SESSION_ID        Take back a chat's last turn and its changes
       tiller redo SESSION_ID        Bring them back
       tiller workflow run NAME [JSON_ARGS] | resume SESSION_ID | list
       tiller login [PROVIDER_OR_URL]  Sign in, or store a key. logout removes it
       tiller export SESSION_ID [FILE] Write a chat as Markdown or HTML, without secrets
       tiller share-server --help    Host shared chats
       tiller trust                  Approve this project's own configuration and MCP servers
       tiller mcp [login NAME]       Show the state of the MCP servers, or sign in to one

Options:
  -p, --prompt TEXT          What to do
  -r, --resume SESSION_ID    Continue an earlier chat
  -m, --model MODEL          As the endpoint names it, or PROVIDER/MODEL
      --mode MODE            build, plan, compose or one of your own
      --base-url URL         An OpenAI-compatible endpoint, with its /v1
      --api-key KEY          Better set TILLER_API_KEY: other users can see a command line
      --provider NAME        openai, azure, anthropic, gemini, deepseek, mimo, openrouter,
                             ollama, lmstudio, llamacpp or vllm
      --config FILE_OR_JSON  Settings on top of the usual ones
      --yes                  Allow commands and MCP calls. Whatever would still ask is denied
      --device               With login: use a code instead of this machine's browser
      --json                 Print one event a line
  -v, --version
  -h, --help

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
  try {
    return parseArgs({ args, options: FLAGS, allowPositionals: true })
  } catch (error) {
    throw new UsageError(messageOf(error))
  }
}

export async function flagLayers({ config, model, provider, yes, 'base-url': baseUrl }: Flags): Promise<Layer[]> {
  const flags = toLayer('The command line', { model, provider, baseUrl, permissionLevel: yes && 'allowAll' })
  if (config === undefined) return [flags]
  if (config.trimStart().startsWith('{')) return [parseLayer('--config', config), flags]
  if (!existsSync(config)) throw new UsageError(`--config: there is no file ${config}.`)
  return [await readLayer(resolve(config)), flags]
}
