import { isLoopback } from '../core/http/loopback'
import type { Api, PresetId } from '../core/settings/models'

export interface Preset {
  id: PresetId
  name: string
  baseUrl: string
  /** Chat Completions by default. */
  api?: Api
  /** The provider's other hosts, which are reached over HTTPS. */
  otherHosts?: RegExp
  /** Each customer has a URL of their own, by convention in this variable. `baseUrl` only shows its form. */
  urlVariable?: string
  defaultModel?: string
  /** The environment variable that by convention holds the key. */
  keyVariable?: string
  /** The page where a key is made. */
  keyUrl?: string
  /** Runs on the user's own machine, and needs no key. */
  local?: boolean
  /** Its id also begins the names of its models at other servers, as in `openai/gpt-oss-20b`. */
  maker?: boolean
  /** It sells the models of many makers, each as `maker/model`. */
  reseller?: boolean
  /** A model goes by the name of the customer's deployment, which the API does not list. */
  deployments?: boolean
  /** The Chat Completions parameters that set how hard a model thinks. By default, `reasoning_effort`. */
  effortBy?: ('reasoning_effort' | 'reasoning' | 'thinking')[]
}

export const PRESETS: Preset[] = [
  {
    id: 'openai',
    name: 'OpenAI',
    baseUrl: 'https://api.openai.com/v1',
    api: 'responses',
    defaultModel: 'gpt-5.5',
    keyVariable: 'OPENAI_API_KEY',
    keyUrl: 'https://platform.openai.com/api-keys',
    maker: true,
  },
  {
    id: 'deepseek',
    name: 'DeepSeek',
    baseUrl: 'https://api.deepseek.com/v1',
    defaultModel: 'deepseek-v4-pro',
    keyVariable: 'DEEPSEEK_API_KEY',
    keyUrl: 'https://platform.deepseek.com/api_keys',
    maker: true,
    effortBy: ['thinking', 'reasoning_effort'],
  },
  {
    id: 'openrouter',
    name: 'OpenRouter',
    baseUrl: 'https://openrouter.ai/api/v1',
    keyVariable: 'OPENROUTER_API_KEY',
    keyUrl: 'https://openrouter.ai/settings/keys',
    reseller: true,
    effortBy: ['reasoning'],
  },
  {
    id: 'anthropic',
    name: 'Anthropic',
    baseUrl: 'https://api.anthropic.com/v1',
    api: 'messages',
    defaultModel: 'claude-sonnet-5-5',
    keyVariable: 'ANTHROPIC_API_KEY',
    keyUrl: 'https://platform.claude.com/settings/keys',
    maker: true,
  },
  {
    id: 'gemini',
    name: 'Gemini',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    keyVariable: 'GEMINI_API_KEY',
    keyUrl: 'https://aistudio.google.com/apikey',
    maker: true,
  },
  {
    id: 'mimo',
    name: 'Xiaomi MiMo',
    baseUrl: 'https://api.xiaomimimo.com/v1',
    otherHosts: /^token-plan-\w+\.xiaomimimo\.com$/,
    keyVariable: 'MIMO_API_KEY',
    keyUrl: 'https://platform.xiaomimimo.com',
    maker: true,
    effortBy: ['thinking'],
  },
  {
    id: 'azure',
    name: 'Azure OpenAI',
    baseUrl: 'https://RESOURCE.openai.azure.com/openai/v1',
    api: 'responses',
    otherHosts: /^[\w-]+\.(openai|services\.ai|cognitiveservices)\.azure\.com$/,
    deployments: true,
    urlVariable: 'AZURE_OPENAI_ENDPOINT',
    keyVariable: 'AZURE_OPENAI_API_KEY',
    maker: true,
  },
  { id: 'ollama', name: 'Ollama', baseUrl: 'http://localhost:11434/v1', local: true },
  { id: 'lmstudio', name: 'LM Studio', baseUrl: 'http://localhost:1234/v1', local: true },
  { id: 'llamacpp', name: 'llama.cpp', baseUrl: 'http://localhost:8080/v1', local: true },
  { id: 'vllm', name: 'vLLM', baseUrl: 'http://localhost:8000/v1', local: true },
]

export const presetNamed = (id: string | undefined): Preset | undefined => PRESETS.find((preset) => preset.id === id)

/** The preset with the same scheme, host and port. All names for this machine count as one host. */
export function presetFor(baseUrl: string): Preset | undefined {
  if (!URL.canParse(baseUrl)) return undefined
  const url = new URL(baseUrl)
  if (isLoopback(baseUrl)) url.hostname = 'localhost'
  return PRESETS.find(
    ({ baseUrl, otherHosts }) =>
      new URL(baseUrl).origin === url.origin || (url.protocol === 'https:' && otherHosts?.test(url.host)),
  )
}

/** What to call the server at a URL. */
export const serverName = (baseUrl: string): string => presetFor(baseUrl)?.name ?? new URL(baseUrl).host
