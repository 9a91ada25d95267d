/** Shorter values are placeholders such as "ollama", and replacing them would corrupt ordinary text. */
const SHORTEST_KEY = 12

export const REDACTED = '[redacted key]'

export function redactKeys(text: string, keys: Iterable<string>): string {
  let safe = text
  for (const key of keys) if (key.length >= SHORTEST_KEY) safe = safe.replaceAll(key, REDACTED)
  return safe
}

/** Redacts every string in plain data. */
export function redactDeep<T>(value: T, redact: (text: string) => string): T {
  if (typeof value === 'string') return redact(value) as T
  if (Array.isArray(value)) return value.map((item) => redactDeep(item, redact)) as T
  if (typeof value !== 'object' || value === null) return value
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, redactDeep(item, redact)])) as T
}
