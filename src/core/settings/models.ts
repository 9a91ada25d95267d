import * as z from 'zod/mini'
import { count, dollars, setting, url } from './setting'

export const DEFAULT_TIMEOUT_MS = 300_000

const PresetId = z.enum([
  ...(['openai', 'azure', 'anthropic', 'gemini', 'deepseek', 'mimo', 'openrouter'] as const),
  ...(['ollama', 'lmstudio', 'llamacpp', 'vllm', 'vscode'] as const),
])
const Api = z.enum(['chat', 'responses', 'messages'])
const Effort = z.enum(['none', 'low', 'medium', 'high', 'xhigh'])
const Price = z.object({
  input: dollars,
  cachedInput: z.optional(dollars),
  cacheWrite: z.optional(dollars),
  output: dollars,
})

const ProviderSettings = z.object({
  baseUrl: setting(url, "With its `/v1`. Under a preset's name it may be left out."),
  api: setting(Api, 'Chat Completions, Responses or Messages. By default that of the preset, or else `chat`.'),
  keyVariable: setting(z.string(), 'The environment variable that holds its key.'),
  models: setting(
    z.record(z.string(), z.object({ maxContext: z.optional(count), price: z.optional(Price) })),
    'The `maxContext` and `price` of each model, by the name that the provider gives it.',
  ),
})

export type PresetId = z.infer<typeof PresetId>
export type Api = z.infer<typeof Api>
export type Effort = z.infer<typeof Effort>
/** US dollars for a million tokens. */
export type Price = z.infer<typeof Price>
export type ProviderSettings = z.infer<typeof ProviderSettings>

export const MODEL_SETTINGS = {
  baseUrl: setting(url, "The endpoint, with its `/v1`, such as `http://localhost:11434/v1`. By default, OpenAI's."),
  model: setting(
    z.string(),
    'The model, as the endpoint names it, or `provider/model` for one of another provider. For OpenAI the default is `gpt-5.5`.',
  ),
  provider: setting(
    PresetId,
    'Supplies the endpoint if `baseUrl` is not set. With a custom `baseUrl`, `openai` selects the Responses API and `anthropic` the Messages API.',
  ),
  providers: setting(
    z.record(z.string().check(z.regex(/^[\w.-]+$/)), ProviderSettings),
    'More providers, by a name of letters, digits, dots and dashes. Each may have a `baseUrl`, an `api`, a `keyVariable`, and the window and price of its `models`.',
  ),
  reasoningEffort: setting(Effort, 'How hard a model thinks before it answers. By default, the provider decides.'),
  temperature: setting(z.number().check(z.gte(0), z.lte(2)), 'Sent only when set.'),
  maxTokens: setting(count, 'The most tokens in one reply. Sent only when set, except to the Messages API.'),
  maxContext: setting(count, 'The context window in tokens, in place of what the endpoint or the catalogue says.'),
  timeoutMs: setting(count, 'How long the model may be silent before the request is tried again.', DEFAULT_TIMEOUT_MS),
  replayReasoning: setting(z.boolean(), 'Send a model its own earlier reasoning, which some require.', true),
  price: setting(
    Price,
    'US dollars for a million `input`, `cachedInput`, `cacheWrite` and `output` tokens, in place of the known price.',
  ),
  localServers: setting(
    z.array(url),
    'Where the first-run screen looks for a model server. By default, the usual ports of Ollama, LM Studio, llama.cpp and vLLM.',
  ),
}
