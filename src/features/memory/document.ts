/** The text of a MEMORY.md. Changes touch only their own lines, so whatever people write there survives. */
import { withLineFeeds } from '../../core/text'

const VERSION = 1

/** The most important first. */
export const HEADINGS = { rule: 'Rules', decision: 'Decisions', command: 'Commands', fact: 'Facts' } as const
export type Kind = keyof typeof HEADINGS
export const KINDS = Object.keys(HEADINGS) as [Kind, ...Kind[]]

export const TEMPLATE = [
  `<!-- Tiller memory, version ${VERSION}. Each bullet is an entry. Edit freely. -->\n`,
  ...Object.values(HEADINGS).map((heading) => `## ${heading}\n`),
].join('\n')

export interface Memory {
  heading: string
  text: string
  /** Absent from an entry that was written by hand. */
  source?: { date: string; chat: string }
}

export interface Placed extends Memory {
  /** By level. They can reverse its meaning, as "Never" does. */
  headings: string[]
  /** It takes the lines from `start` up to `end`. */
  start: number
  end: number
}

const HEADING = /^(#{1,6})\s+(.*?)[\s#:]*$/
const BULLET = /^ ?(?:[-*+•]|\d+[.)])\s+/
const COMMENT_OR_FENCE = /^<!--(?:(?!-->).)*-->[ \t]*$|^[ \t]*(```|~~~)[^`\n]*\n.*?^[ \t]*\1[^\n]*/gms
const COMMENT = '<!---->'
const SOURCE = /\s+\((\d{4}-\d\d-\d\d),\schat\s([\w-]+)\)$/

export const kindOf = ({ heading }: Memory): Kind | undefined =>
  KINDS.find((kind) => heading.toLowerCase().replace(/s$/, '') === kind)

export const sectionOf = ({ headings }: Placed): string => headings.filter(Boolean).join(', ')

export const sourceNow = (chat: string, time = Date.now()): Memory['source'] => ({
  date: new Date(time).toLocaleDateString('sv'),
  chat,
})

export const withSource = ({ text, source }: Memory): string =>
  source ? `${text} (${source.date}, chat ${source.chat})` : text

/** What two entries that say the same have in common. */
export const gist = (text: string): string => text.toLowerCase().replace(/\s+/g, ' ').replace(/\.$/, '')

/** Each keeps its line end, of whichever kind. */
const linesOf = (document: string): string[] => document.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? []

/** The lines, with those of comments and code blocks made such that none is taken for a heading or a bullet. */
const shapes = (document: string): string[] =>
  linesOf(
    withLineFeeds(document).replace(COMMENT_OR_FENCE, (block, fence) =>
      block.replace(/[^\n]+/g, fence ? ' code' : COMMENT),
    ),
  )

/** An entry is a bullet or a paragraph, with what is indented or fenced beneath it. */
export function parse(document: string): Placed[] {
  const [, version = VERSION] = /^\s*<!-- Tiller memory, version (\d+)/i.exec(document) ?? []
  if (Number(version) > VERSION) throw new Error('It was saved by a newer version of Tiller.')
  const lines = linesOf(withLineFeeds(document))
  const blocks: Omit<Placed, 'text'>[] = []
  let headings: string[] = []
  let open: (typeof blocks)[number] | undefined
  for (const [index, shape] of shapes(document).entries()) {
    const [, marks, title = ''] = HEADING.exec(shape) ?? []
    if (marks) headings = Object.assign(headings.slice(0, marks.length - 1), { [marks.length - 1]: title })
    if (marks || shape.startsWith(COMMENT)) open = undefined
    else if (!shape.trim()) continue
    else if (open && !BULLET.test(shape) && (open.end === index || /^\s/.test(shape))) open.end = index + 1
    else {
      open = { heading: headings.at(-1) ?? '', headings, start: index, end: index + 1 }
      blocks.push(open)
    }
  }
  return blocks.flatMap((block) => {
    const whole = lines.slice(block.start, block.end).join('').replace(BULLET, '').trim()
    const [stamp = '', date, chat] = SOURCE.exec(whole) ?? []
    const text = whole.slice(0, whole.length - stamp.length)
    return text ? { ...block, text, source: date && chat ? { date, chat } : undefined } : []
  })
}

/** Takes entries out, and puts each new one last under its heading. */
export function revise(document: string, removed: Placed[], added: Memory[]): string {
  const gone = new Set(removed.flatMap(({ start, end }) => Array.from({ length: end - start }, (_, n) => start + n)))
  const kept = linesOf(document).filter((_, index) => !gone.has(index))
  return added.reduce(insert, kept.join(''))
}

function insert(document: string, memory: Memory): string {
  const end = ['\r\n', '\n', '\r'].find((each) => document.includes(each)) ?? '\n'
  const lines = linesOf(document.replace(/(?<=[^\r\n])$/, end))
  const bullet = `- ${withSource(memory)}${end}`
  const isSame = (heading?: string): boolean => heading?.toLowerCase() === memory.heading.toLowerCase()
  const last = parse(document).findLast(({ heading, headings }) => headings.length <= 2 && isSame(heading))
  const at =
    last?.end ?? shapes(document).findIndex((shape) => !shape.startsWith('###') && isSame(HEADING.exec(shape)?.[2])) + 1
  if (at === 0) return `${lines.join('')}${end}## ${memory.heading}${end}${bullet}`
  return lines.toSpliced(at, 0, bullet).join('')
}

/** Makes the change from `before` to `after` in a document that has moved on meanwhile, entry by entry. */
export function rebase(before: string, after: string, current: string): string {
  if (current === before) return after
  const [was, wanted, now] = [parse(before), parse(after), parse(current)]
  const removed = difference(now, difference(now, difference(was, wanted)))
  const staying = new Set(difference(now, removed).map(({ text }) => gist(text)))
  return revise(
    current,
    removed,
    difference(wanted, was).filter(({ text }) => !staying.has(gist(text))),
  )
}

/** Each of `others` cancels one entry that reads the same. */
function difference(entries: Placed[], others: Placed[]): Placed[] {
  const key = (entry: Placed): string => `${entry.heading}\n${withSource(entry)}`
  const counts = new Map<string, number>()
  for (const other of others) counts.set(key(other), (counts.get(key(other)) ?? 0) + 1)
  return entries.filter((entry) => {
    const count = counts.get(key(entry)) ?? 0
    counts.set(key(entry), count - 1)
    return count <= 0
  })
}
