/** The keys in the environment, and which endpoint each is for. */
import type { Settings } from '../core/settings'
import { PRESETS, presetFor } from './presets'

export type Env = Record<string, string | undefined>

export const SEARCH_KEY_VARIABLES = { brave: 'BRAVE_API_KEY', tavily: 'TAVILY_API_KEY', exa: 'EXA_API_KEY' }

export const KEY_VARIABLES = [
  'TILLER_API_KEY',
  ...PRESETS.flatMap((preset) => preset.keyVariable ?? []),
  ...Object.values(SEARCH_KEY_VARIABLES),
]

/** With those that the user's own providers name. */
export const keyVariablesOf = ({ providers = {} }: Settings): string[] => [
  ...KEY_VARIABLES,
  ...Object.values(providers).flatMap(({ keyVariable }) => keyVariable ?? []),
]

export const keysIn = (env: Env): string[] => KEY_VARIABLES.flatMap((name) => env[name] ?? [])

/** A variable that, when it is set, says where a key is really for. */
const BOUND_BY: Env = {
  OPENAI_API_KEY: 'OPENAI_BASE_URL',
  ANTHROPIC_API_KEY: 'ANTHROPIC_BASE_URL',
  AZURE_OPENAI_API_KEY: 'AZURE_OPENAI_ENDPOINT',
}

/** A key goes only to the endpoint that it was made for. `TILLER_API_KEY` names no provider, and is for the main one. */
export function keyFromEnv(baseUrl: string, env: Env, mainUrl = baseUrl): string | undefined {
  const isAt = (url: string): boolean => URL.canParse(url) && new URL(url).origin === new URL(baseUrl).origin
  if (env.TILLER_API_KEY && isAt(env.TILLER_BASE_URL || mainUrl)) return env.TILLER_API_KEY
  const preset = presetFor(baseUrl)
  const owner = PRESETS.find((each) => {
    if (!each.keyVariable || !env[each.keyVariable]) return false
    const boundTo = env[BOUND_BY[each.keyVariable] ?? '']
    return boundTo ? isAt(boundTo) : each === preset
  })
  return owner?.keyVariable && env[owner.keyVariable]
}
