/** Turns an `LLM` into settings, which pass through the organisation's policy as any others do. */
import type { Model } from '../core/model'
import { Settings } from '../core/settings'
import { presetNamed } from '../models/presets'
import { providersOf } from '../models/providers'
import { scriptedModel } from '../models/scripted'
import { ConfigError, type Layer, parseLoosely } from '../node/settings-file'
import { Local } from '../wiring/local'
import type { LLMOptions, Script } from './types'

export async function openLocal(root: string, settings: unknown, { apiKey, ...llm }: LLMOptions): Promise<Local> {
  const env = { ...process.env }
  if (apiKey && !llm.baseUrl) llm.provider ||= presetNamed(/^[^/]+(?=\/)/.exec(llm.model ?? '')?.[0])?.id ?? 'openai'
  const [agent, own] = [layerOf('The Agent', settings ?? {}), layerOf('The LLM', llm)]
  // An endpoint is named whole, or a `baseUrl` in the user's settings would redirect the LLM's provider.
  if (llm.baseUrl || llm.provider) own.settings = { baseUrl: undefined, provider: undefined, ...own.settings }
  const local = await Local.open({ root, env, assets: __dirname, overrides: [agent, own], given: { key: apiKey } })

  const endpointOf = (each: Settings): string | undefined => providersOf(each, env).main?.baseUrl
  const [meant, actual] = [{ ...agent.settings, ...own.settings }, local.config.settings].map(endpointOf)
  if (!apiKey || meant === actual) return local
  await local.close()
  throw new Error(
    `The LLM's key is for ${meant}, but the settings or the organisation's policy send requests to ${actual}. ` +
      'Nothing was sent. Give that as its baseUrl, or leave the key out.',
  )
}

/** Nobody may be reading warnings, and a misspelt name could be a limit that does not hold. */
function layerOf(source: string, value: unknown): Layer {
  const unknown: string[] = []
  const settings = parseLoosely(source, Settings, value, unknown)
  if (unknown.length > 0) throw new ConfigError(source, `"${unknown[0]}" is not a setting.`)
  return { source, settings, warnings: [] }
}

export const scripted = (script: Script): Model =>
  scriptedModel('Scripted model', (messages) => {
    const reply = script(messages)
    if (typeof reply === 'string') return { text: reply }
    if (!reply?.text && !reply?.calls) throw new Error('A script must give a string, or text and calls, at once.')
    return { text: reply.text ?? '', calls: reply.calls?.map(({ name, args = {} }) => ({ name, args })) }
  })
