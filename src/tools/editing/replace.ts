/** Finds what an edit targets and replaces it, leaving every other character as it was. */
import { keepLineEnds, offsetsIn, toLf } from './line-ends'
import { nearestLines } from './nearest'
import { reindent, squeeze } from './reindent'

export interface Replacement {
  oldText: string
  newText: string
  all?: boolean
}

export interface Replaced {
  text: string
  count: number
  /** It matched only once whitespace was ignored. */
  loose: boolean
}

interface Span {
  start: number
  end: number
  text: string
}

export function replaceText(original: string, edit: Replacement): Replaced {
  const [text, oldText, newText] = [toLf(original), toLf(edit.oldText), toLf(edit.newText)]
  const exact = exactSpans(text, oldText, newText, edit.all)
  const spans = exact.length > 0 ? exact : [looseSpan(text, oldText, newText)]

  const offset = offsetsIn(original)
  let result = ''
  let copied = 0
  for (const span of spans) {
    const [start, end] = [offset(span.start), offset(span.end)]
    const surroundings = original.slice(Math.max(0, start - 2000), end + 2000)
    result += original.slice(copied, start) + keepLineEnds(original.slice(start, end), span.text, surroundings)
    copied = end
  }
  return { text: result + original.slice(copied), count: spans.length, loose: exact.length === 0 }
}

function exactSpans(text: string, oldText: string, newText: string, all = false): Span[] {
  const starts: number[] = []
  // Overlapping matches count as ambiguous too, unless all are to be replaced.
  const stride = all ? oldText.length : 1
  for (let at = text.indexOf(oldText); at >= 0; at = text.indexOf(oldText, at + stride)) starts.push(at)
  if (starts.length > 1 && !all) {
    throw ambiguous(
      starts.length,
      starts.slice(0, 8).map((at) => text.slice(0, at).split('\n').length),
    )
  }
  return starts.map((start) => ({ start, end: start + oldText.length, text: newText }))
}

function looseSpan(text: string, oldText: string, newText: string): Span {
  const lines = text.split('\n')
  const wholeLines = oldText.endsWith('\n')
  const toLines = (block: string): string[] => (wholeLines ? block.replace(/\n$/, '') : block).split('\n')
  const sought = toLines(oldText)
  const [haystack, needle] = [lines.map(squeeze), sought.map(squeeze)]
  const starts = oldText.trim()
    ? [...haystack.keys()].filter((start) => needle.every((line, index) => line === haystack[start + index]))
    : []
  if (starts.length > 1)
    throw ambiguous(
      starts.length,
      starts.slice(0, 8).map((index) => index + 1),
    )

  const [first] = starts
  const actual = first === undefined ? [] : lines.slice(first, first + sought.length)
  const replacement = first === undefined ? undefined : reindent(sought, actual, toLines(newText), text)
  if (!replacement) {
    const nearest = nearestLines(lines, sought)
    const advice = nearest ? `The nearest lines are:\n${nearest}` : 'Nothing like it is there. Read the file again.'
    throw new Error(`old_string was not found, so nothing was changed. ${advice}`)
  }
  const start = lines.slice(0, first).reduce((sum, line) => sum + line.length + 1, 0)
  const end = start + actual.join('\n').length
  if (wholeLines && newText === '') return { start, end: Math.min(end + 1, text.length), text: '' }
  return { start, end, text: replacement.join('\n') }
}

function ambiguous(count: number, lines: number[]): Error {
  return new Error(
    `old_string matches ${count} places (lines ${lines.join(', ')}${count > lines.length ? ', …' : ''}), so nothing ` +
      'was changed. Include more of the lines around it, or set replace_all.',
  )
}
