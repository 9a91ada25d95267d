/** Small helpers for text that goes to people or to the model. */
import { stripVTControlCharacters } from 'node:util'

export { asMarkdown } from '../protocol/markdown'

export const plural = (count: number, noun: string, many = `${noun}s`): string =>
  `${String(count).replace(/\B(?=(\d{3})+$)/g, ',')} ${count === 1 ? noun : many}`

/** Rounds up, so that what is over a limit never reads as the limit. */
export function formatSize(bytes: number): string {
  const [unit, size] = bytes >= 1e9 ? ['GB', 1e9] : bytes >= 1e6 ? ['MB', 1e6] : ['KB', 1e3]
  const steps = size > 1e3 && bytes < 10 * size ? 100 : 1
  return `${Math.ceil((bytes * steps) / size) / steps} ${unit}`
}

export function requireWithin(bytes: number, limit: number, subject = 'It'): void {
  if (bytes > limit) throw new Error(`${subject} is ${formatSize(bytes)}, over the limit of ${formatSize(limit)}.`)
}

/** Rounds up, so that nothing reads as having taken no time. */
export const formatSeconds = (ms: number): string => `${(Math.ceil(ms / 100) / 10).toFixed(1)} s`

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error))

export const hasCode = (error: unknown, ...codes: string[]): boolean =>
  error instanceof Error && 'code' in error && codes.includes(String(error.code))

/** Never splits a surrogate pair, which some providers reject. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`
}

export const oneLine = (text: string, length: number): string => clip(text.trim().replace(/\s+/g, ' '), length)

export const withLineFeeds = (text: string): string => text.replace(/\r\n?/g, '\n')

export function countLineFeeds(text: string): number {
  let count = 0
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++
  return count
}

/** Where the line starts that is `count` above the one at `offset`, or 0 if there are fewer. */
export function lineStart(text: string, offset: number, count = 0): number {
  let end = offset
  for (let left = count; left >= 0 && end >= 0; left--) end = end > 0 ? text.lastIndexOf('\n', end - 1) : -1
  return end + 1
}

/** At most `bytes` of the start of the text, in whole lines where they are short enough. */
export function head(text: string, bytes: number): string {
  const part = Buffer.from(text.slice(0, bytes)).toString('utf8', 0, bytes)
  if (part === text) return text
  const end = part.lastIndexOf('\n')
  return end > part.length / 2 ? part.slice(0, end) : part.replace(/\ufffd$/, '')
}

/** At most `bytes` of the end of the text, in whole lines where they are short enough. */
export function tail(text: string, bytes: number): string {
  const part = Buffer.from(text.slice(-bytes)).subarray(-bytes).toString()
  if (part === text) return text
  const start = part.indexOf('\n')
  return start >= 0 && start < part.length / 2 ? part.slice(start + 1) : part.replace(/^\ufffd+/, '')
}

/** Both ends of a text of `size` bytes, around a line that says what went and where it is. */
export function bothEnds(ends: { start: string; end: string; size: number }, bytes: number, file: string): string {
  const [start, end] = [head(ends.start, bytes >> 1), tail(ends.end, bytes >> 1)]
  const cut = ends.size - Buffer.byteLength(start) - Buffer.byteLength(end)
  return `${start}\n[${formatSize(cut)} cut here; the whole output is in ${file}]\n${end}`
}

/** Keeps text from a model or a file from steering a terminal. Tabs and line feeds stay. */
export const withoutControls = (text: string): string => stripVTControlCharacters(text).replace(/[^\P{Cc}\t\n]/gu, '')

/** Changes every string in plain data. */
export function mapStrings<T>(value: T, change: (text: string) => string): T {
  if (typeof value === 'string') return change(value) as T
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change)) as T
  if (typeof value !== 'object' || value === null) return value
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)])) as T
}
