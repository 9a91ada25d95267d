/** Unified diffs as models write them: the counts are often wrong and the line numbers may be missing. */
import { reindent } from '../../../tools/editing/reindent'
import { findLines, replaceLines } from './lines'

interface PatchHunk {
  /** Where its header says that it starts, counted from 0. */
  line?: number
  old: string[]
  fresh: string[]
}

export interface Patch {
  /** The files that its headers name. */
  paths: string[]
  hunks: PatchHunk[]
}

const GIT_HEADER = /^(diff --git |index \w+\.\.\w+|(new|deleted) file mode )/

const isSame = (a: string[], b: string[]): boolean => a.length === b.length && a.every((line, at) => line === b[at])

export const isPatch = (lines: string[], language: string): boolean =>
  ['diff', 'patch', 'udiff'].includes(language) || lines.some((line) => /^@@ -\d+(,\d+)? \+\d/.test(line))

export function parsePatch(lines: string[]): Patch {
  const paths: string[] = []
  const hunks: PatchHunk[] = [{ old: [], fresh: [] }]
  // Without the `@@`, it could be the removal of a line that starts with "--".
  const startsFile = (index: number): boolean =>
    ['--- ', '+++ ', '@@'].every((start, offset) => lines[index + offset]?.startsWith(start))
  for (const [index, line] of lines.entries()) {
    if (startsFile(index) || GIT_HEADER.test(line) || line.startsWith('\\')) continue
    if (startsFile(index - 1)) paths.push(line.replace(/^\+\+\+ (b\/)?|\t.*/g, ''))
    else if (line.startsWith('@@')) {
      const stated = /^@@ -(\d+)/.exec(line)?.[1]
      hunks.push({ line: stated ? Number(stated) - 1 : undefined, old: [], fresh: [] })
    } else {
      const text = line.replace(/^[-+ ]/, '')
      if (line[0] !== '+') hunks.at(-1)?.old.push(text)
      if (line[0] !== '-') hunks.at(-1)?.fresh.push(text)
    }
  }
  return { paths, hunks: hunks.filter(({ old, fresh }) => !isSame(old, fresh)) }
}

/** Nothing unless every hunk has one clear place. */
export function applyPatch(file: string[], { hunks }: Patch): string[] | undefined {
  const text = file.join('\n')
  const placed = hunks.map((hunk) => ({ ...hunk, start: placeOf(hunk, file) })).sort((a, b) => b.start - a.start)
  let [result, limit] = [file, file.length]
  for (const { start, old, fresh } of placed) {
    const end = start + old.length
    if (start < 0 || end > limit) return undefined
    const actual = file.slice(start, end)
    const indented = isSame(old, actual) ? fresh : reindent(old, actual, fresh, text)
    if (!indented) return undefined
    result = replaceLines(result, { start, end }, indented)
    limit = start
  }
  return placed.length > 0 ? result : undefined
}

/** -1 if there is none. A line number only chooses between places that match. */
function placeOf({ line, old }: PatchHunk, file: string[]): number {
  if (old.length === 0) return file.join('') === '' ? 0 : -1
  const places = findLines(file, old)
  return (places.length === 1 ? places[0] : places.find((place) => place === line)) ?? -1
}

/** Whether a patch that was made for display had lines cut off, or cut short. */
export const isClipped = (lines: string[]): boolean =>
  lines.some((line) => line.startsWith('\\') || (line.length > 1000 && line.endsWith('…')))
