/** Works out the endpoint, model and key from the settings and the environment. */
import { DEFAULT_TIMEOUT_MS, type Settings } from '../core/settings'
import type { ModelOptions } from './model'
import { PRESETS, presetFor } from './presets'

type Env = Record<string, string | undefined>

export const SEARCH_KEY_VARIABLES = { brave: 'BRAVE_API_KEY', tavily: 'TAVILY_API_KEY', exa: 'EXA_API_KEY' }

export const KEY_VARIABLES = [
  'TILLER_API_KEY',
  ...PRESETS.flatMap((preset) => preset.keyVariable ?? []),
  ...Object.values(SEARCH_KEY_VARIABLES),
]

export const keysIn = (env: Env): string[] => KEY_VARIABLES.flatMap((name) => env[name] ?? [])

export function baseUrlOf({ baseUrl, provider }: Settings, env: Env): string {
  const named = PRESETS.find(({ id }) => id === provider)
  const withKey = env.TILLER_API_KEY ? undefined : PRESETS.find(({ keyVariable }) => keyVariable && env[keyVariable])
  return (baseUrl ?? (named ?? withKey ?? PRESETS[0])?.baseUrl ?? '').replace(/\/+$/, '')
}

/** A key goes only to the endpoint that it was made for. */
export function keyFromEnv(baseUrl: string, env: Env): string | undefined {
  const isAt = (url: string): boolean => URL.canParse(url) && new URL(url).origin === new URL(baseUrl).origin
  const ownUrl = env.TILLER_BASE_URL
  if (env.TILLER_API_KEY && (!ownUrl || isAt(ownUrl))) return env.TILLER_API_KEY
  const gateway = env.OPENAI_BASE_URL
  if (gateway && isAt(gateway) && env.OPENAI_API_KEY) return env.OPENAI_API_KEY
  const variable = presetFor(baseUrl)?.keyVariable
  return variable && !(gateway && variable === 'OPENAI_API_KEY') ? env[variable] || undefined : undefined
}

/** The options for a model, or what the user has yet to supply. */
export function modelOptions(
  settings: Settings,
  baseUrl: string,
  apiKey?: string,
): ModelOptions | { missing: 'key' | 'model' } {
  const preset = presetFor(baseUrl)
  const model = settings.model ?? (preset ?? PRESETS.find(({ id }) => id === settings.provider))?.defaultModel
  if (preset?.keyVariable && !apiKey) return { missing: 'key' }
  if (!model) return { missing: 'model' }
  const {
    provider,
    temperature,
    maxTokens,
    maxContext,
    timeoutMs = DEFAULT_TIMEOUT_MS,
    price,
    replayReasoning,
  } = settings
  const tuning = { temperature, maxTokens, contextWindow: maxContext, timeoutMs, price, replayReasoning }
  return { model, baseUrl, apiKey: apiKey?.trim(), provider, ...tuning }
}
