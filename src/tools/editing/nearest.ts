import { clip } from '../../core/text'
import { squeeze } from './reindent'

const MOST_LINES = 30

const wordsOf = (line: string): string[] => line.match(/[\p{L}\p{N}_]+/gu) ?? []

/** The numbered lines that look most like the sought ones, so that the model can correct itself without a read. */
export function nearestLines(lines: string[], sought: string[]): string | undefined {
  const wanted = sought.slice(0, MOST_LINES)
  const wholeLines = new Set(wanted.map(squeeze))
  const words = new Set(wanted.flatMap(wordsOf))
  const scores = lines.map((line) => {
    const own = wordsOf(line.slice(0, 1000))
    const shared = own.filter((word) => words.has(word)).length
    return (shared * shared) / (own.length || 1) + (shared > 0 && wholeLines.has(squeeze(line)) ? shared : 0)
  })

  let best = { score: 0, end: 0 }
  let score = 0
  for (const [index, own] of scores.entries()) {
    score += own - (scores[index - wanted.length] ?? 0)
    if (score > best.score + 1e-9) best = { score, end: index + 1 }
  }
  if (best.score === 0) return undefined
  const start = Math.max(0, best.end - wanted.length - 2)
  return lines
    .slice(start, best.end + 2)
    .map((line, index) => `${start + index + 1}→${clip(line, 300)}`)
    .join('\n')
}
