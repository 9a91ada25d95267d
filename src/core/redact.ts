/** Shorter values are placeholders such as "ollama", and replacing them would corrupt ordinary text. */
const SHORTEST_KEY = 12

export const REDACTED = '[redacted key]'

export function redactKeys(text: string, keys: Iterable<string>): string {
  let safe = text
  for (const key of keys) if (key.length >= SHORTEST_KEY) safe = safe.replaceAll(key, REDACTED)
  return safe
}
