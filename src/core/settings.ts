/** Every setting. The VS Code settings, the JSON Schema and docs/settings.md are generated from this. */
import * as z from 'zod/mini'

function setting<T extends z.ZodMiniType>(schema: T, description: string, fallback?: z.input<T>): z.ZodMiniOptional<T> {
  const optional = z.optional(schema)
  z.globalRegistry.add(optional, { description, default: fallback })
  return optional
}

const url = z.url({ protocol: /^https?$/, error: 'expected a URL that starts with http:// or https://' })
const count = z.int().check(z.positive())
const dollars = z.number().check(z.nonnegative())

export const DEFAULT_TIMEOUT_MS = 300_000

export const Settings = z.object({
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
  shell: setting(
    z.string(),
    'The program that runs commands: bash, zsh, sh, pwsh or powershell. By default bash, or PowerShell on Windows without Git Bash.',
  ),
  localServers: setting(
    z.array(url),
    'Where the first-run screen looks for a model server. By default, the usual ports of Ollama, LM Studio and llama.cpp.',
  ),
})

export type Settings = z.infer<typeof Settings>
