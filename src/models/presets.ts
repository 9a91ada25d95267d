import { isLoopback } from '../core/http/loopback'

export interface Preset {
  id: string
  name: string
  baseUrl: string
  defaultModel?: string
  /** The environment variable that by convention holds the key. */
  keyVariable?: string
  /** The page where a key is made. */
  keyUrl?: string
  /** Runs on the user's own machine, and needs no key. */
  local?: boolean
}

export const PRESETS: Preset[] = [
  {
    id: 'openai',
    name: 'OpenAI',
    baseUrl: 'https://api.openai.com/v1',
    defaultModel: 'gpt-5.5',
    keyVariable: 'OPENAI_API_KEY',
    keyUrl: 'https://platform.openai.com/api-keys',
  },
  {
    id: 'deepseek',
    name: 'DeepSeek',
    baseUrl: 'https://api.deepseek.com/v1',
    defaultModel: 'deepseek-v4-pro',
    keyVariable: 'DEEPSEEK_API_KEY',
    keyUrl: 'https://platform.deepseek.com/api_keys',
  },
  {
    id: 'openrouter',
    name: 'OpenRouter',
    baseUrl: 'https://openrouter.ai/api/v1',
    keyVariable: 'OPENROUTER_API_KEY',
    keyUrl: 'https://openrouter.ai/settings/keys',
  },
  { id: 'ollama', name: 'Ollama', baseUrl: 'http://localhost:11434/v1', local: true },
  { id: 'lmstudio', name: 'LM Studio', baseUrl: 'http://localhost:1234/v1', local: true },
  { id: 'llamacpp', name: 'llama.cpp', baseUrl: 'http://localhost:8080/v1', local: true },
]

/** The preset with the same scheme, host and port. All names for this machine count as one host. */
export function presetFor(baseUrl: string): Preset | undefined {
  if (!URL.canParse(baseUrl)) return undefined
  const url = new URL(baseUrl)
  if (isLoopback(baseUrl)) url.hostname = 'localhost'
  return PRESETS.find((preset) => new URL(preset.baseUrl).origin === url.origin)
}
