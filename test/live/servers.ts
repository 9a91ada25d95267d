/** Real model servers on free loopback ports. Whatever is missing is installed first, which takes a few minutes. */
import { basename, join } from 'node:path'
import { CACHE } from '../../scripts/programs.mjs'
import { runLlamaServer, runOllama, THREADS } from './programs'
import { GO_TEMPLATE, JINJA_TEMPLATE } from './templates'
import { ensureWeights } from './weights'

/** For a run that can be repeated, ask it with temperature 0. */
export interface LiveServer {
  baseUrl: string
  model: string
  stop(): Promise<void>
}

export async function startLlamaCpp({ contextWindow = 4096, apiKey = '' } = {}): Promise<LiveServer> {
  const weights = await ensureWeights()
  const model = basename(weights, '.gguf')
  const { origin, stop } = await runLlamaServer([
    ...['--model', weights, '--alias', model, '--jinja', '--chat-template', JINJA_TEMPLATE],
    ...['--ctx-size', `${contextWindow}`, '--parallel', '1', '--no-warmup'],
    ...(apiKey ? ['--api-key', apiKey] : []),
  ])
  return { baseUrl: `${origin}/v1`, model, stop }
}

export async function startOllama({ contextWindow = 4096 } = {}): Promise<LiveServer> {
  const weights = await ensureWeights()
  const model = basename(weights, '.gguf').toLowerCase()
  const { origin, create, stop } = await runOllama(join(CACHE, 'ollama'), { OLLAMA_CONTEXT_LENGTH: `${contextWindow}` })
  const modelfile = [`FROM ${weights}`, `TEMPLATE """${GO_TEMPLATE}"""`, `PARAMETER num_thread ${THREADS}`]
  await create(model, modelfile.join('\n')).catch(async (error) => {
    await stop()
    throw error
  })
  return { baseUrl: `${origin}/v1`, model, stop }
}
