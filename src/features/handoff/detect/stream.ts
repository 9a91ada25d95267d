/** Finds text that repeats itself, letter for letter, as it streams. */

const STRIDE = 200
/** Tables, logs and code do repeat. Only so long a run of them is taken for a model that cannot stop. */
const WINDOW = 16_000
/** Either of these, for prose. */
const ENOUGH = [
  { times: 8, characters: 800 },
  { times: 4, characters: 2400 },
]
const FENCE = /\n[ \t]*(?:```|~~~)/g
const DATA_LINE = /^\s*(?:[|[{<>$]|\d[\d-]*[:T]\d|(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL|at )|\w*Error\b)|[;{}]\s*$/m

interface Echo {
  text: string
  times: number
}

/** Gives a listener for one stream. With `wanted`, the user asked for repetition, and prose is treated like data. */
export function echoFinder(wanted: boolean): (delta: string) => Echo | undefined {
  let tail = '\n'
  let unread = ''
  let isFenced = false

  return (delta) => {
    unread += delta
    while (unread.length >= STRIDE) {
      const [seam, piece] = [tail.slice(-20), unread.slice(0, STRIDE)]
      if ((fences(seam + piece) - fences(seam)) % 2 === 1) isFenced = !isFenced
      tail = (tail + piece).slice(-WINDOW)
      unread = unread.slice(STRIDE)
      const echo = echoAtEnd(tail, wanted || isFenced)
      if (echo) return echo
    }
    return undefined
  }
}

const fences = (text: string): number => text.match(FENCE)?.length ?? 0

function echoAtEnd(tail: string, isData: boolean): Echo | undefined {
  const from = tail.length - STRIDE
  const previous = tail.lastIndexOf(tail.slice(from), from - 1)
  if (previous < 0) return undefined
  const period = from - previous
  let start = previous
  while (start > 0 && tail[start - 1] === tail[start - 1 + period]) start--

  const length = tail.length - start
  const echo = { text: tail.slice(start, start + period), times: Math.floor(length / period) }
  const isLong = ENOUGH.some(({ times, characters }) => echo.times >= times && length >= characters)
  return isLong && (length === WINDOW || (!isData && isProse(echo.text))) ? echo : undefined
}

function isProse(unit: string): boolean {
  // The unit may start in the middle of a line, so its lines are taken from two of them.
  const lines = unit.includes('\n') ? (unit + unit).slice(unit.indexOf('\n')).replace(/[^\n]*$/, '') : unit
  const letters = unit.match(/[\p{L}\p{M}]/gu)?.length ?? 0
  return letters / unit.length > 0.6 && !DATA_LINE.test(lines)
}
