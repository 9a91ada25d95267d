import * as z from 'zod/mini'
import { count, dollars, setting, url } from './setting'

export const DEFAULT_TIMEOUT_MS = 300_000

export const MODEL_SETTINGS = {
  baseUrl: setting(url, "The endpoint, with its `/v1`, such as `http://localhost:11434/v1`. By default, OpenAI's."),
  model: setting(z.string(), 'The model, as the endpoint names it. For OpenAI the default is `gpt-5.5`.'),
  provider: setting(
    z.enum(['openai', 'deepseek', 'openrouter', 'ollama', 'lmstudio', 'llamacpp']),
    'Supplies the endpoint if `baseUrl` is not set. With a custom `baseUrl`, `openai` selects the Responses API.',
  ),
  temperature: setting(z.number().check(z.gte(0), z.lte(2)), 'Sent only when set.'),
  maxTokens: setting(count, 'The most tokens in one reply. Sent only when set.'),
  maxContext: setting(count, 'The context window in tokens, in place of what the endpoint or the catalogue says.'),
  timeoutMs: setting(count, 'How long the model may be silent before the request is tried again.', DEFAULT_TIMEOUT_MS),
  replayReasoning: setting(z.boolean(), 'Send a model its own earlier reasoning, which some require.', true),
  price: setting(
    z.object({ input: dollars, cachedInput: z.optional(dollars), output: dollars }),
    'US dollars for a million `input`, `cachedInput` and `output` tokens, in place of the known price.',
  ),
  localServers: setting(
    z.array(url),
    'Where the first-run screen looks for a model server. By default, the usual ports of Ollama, LM Studio and llama.cpp.',
  ),
}
