/** Lists of places in files, for the model and for people. */
import { locate, shortPath } from '../core/paths'
import { clip, plural } from '../core/text'
import type { CallContext, Result } from '../core/tool'
import type { Match } from '../core/workspace'

const MAX_LISTED = 200
const MAX_UNLISTED_FILES = 30

/** The leading lines that fit the budget. */
export function fitting(lines: string[], budget: number): string[] {
  let room = budget
  return lines.slice(0, MAX_LISTED).filter((line) => {
    room -= Buffer.byteLength(line) + 1
    return room >= 0
  })
}

/** Groups matches under their file's name, and counts by file those that do not fit. */
export function listMatches({ workspace: { roots }, budget }: CallContext, matches: Match[]): Result {
  const lines = matches.slice(0, MAX_LISTED).map(({ path, line, text }, index) => {
    const heading = path === matches[index - 1]?.path ? '' : `${shortPath(roots, path)}\n`
    return `${heading}${line}:${clip(text, 300)}`
  })
  const shown = fitting(lines, budget * 0.8)
  const locations = matches
    .slice(0, shown.length)
    .map(({ path, line, text }) => ({ ...locate(roots, path, line), text: clip(text.trim(), 200) }))

  const rest = new Map<string, number>()
  for (const { path } of matches.slice(shown.length)) rest.set(path, (rest.get(path) ?? 0) + 1)
  const omitted = matches.length - shown.length
  if (omitted > 0) {
    const files = [...rest].slice(0, MAX_UNLISTED_FILES).map(([path, count]) => `${shortPath(roots, path)} (${count})`)
    const more = rest.size > files.length ? ', …' : ''
    shown.push(
      `[${omitted} more in ${plural(rest.size, 'file')}: ${files.join(', ')}${more}. Narrow the search to see them.]`,
    )
  }
  return {
    text: shown.join('\n') || 'No matches.',
    facts: [plural(matches.length, 'match', 'matches')],
    view: matches.length > 0 ? { type: 'locations', locations, omitted } : undefined,
  }
}
