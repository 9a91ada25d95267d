import { toLines } from './lines'

/** A Markdown code block that nothing in the code can end. */
export function fenced(code: string, language = ''): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = '`'.repeat(longest + 1)
  return `${fence}${language}\n${code}\n${fence}`
}

/** The lines of a reply's code block. Nothing unless it has exactly one, and that one is closed. */
export function onlyCodeBlock(reply: string): string[] | undefined {
  const lines = toLines(reply)
  const start = lines.findIndex((line) => /^`{3,}[^`]*$/.test(line))
  const fence = /^`+/.exec(lines[start] ?? '')?.[0]
  if (!fence) return undefined
  const end = lines.findIndex((line, index) => index > start && line.trimEnd() === fence)
  const hasAnother = lines.slice(end + 1).some((line) => line.startsWith('```'))
  return end < 0 || hasAnother ? undefined : lines.slice(start + 1, end)
}
