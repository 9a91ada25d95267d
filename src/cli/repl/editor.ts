/** Text of many lines with a cursor, and the keys that edit it. Node's readline handles only one line. */
import { columns, fold, hang, widthOf } from '../render/layout'
import type { Frame, Press } from './terminal'

/** The text on each side of the cursor. */
export interface Draft {
  before: string
  after: string
}

export const EMPTY: Draft = { before: '', after: '' }

/** How much on each side of the cursor is looked at, so that a huge paste does not slow each key. */
const REACH = 4000
const ROWS_AROUND = 8

const graphemes = new Intl.Segmenter()

export const textOf = ({ before, after }: Draft): string => before + after

export const draftOf = (text: string): Draft => ({ before: text, after: '' })

/** A distance from the cursor, which is negative towards the start. */
type Motion = (draft: Draft) => number

const left: Motion = ({ before }) => -([...graphemes.segment(before.slice(-32))].at(-1)?.segment.length ?? 0)
const right: Motion = ({ after }) => graphemes.segment(after.slice(0, 32)).containing(0)?.segment.length ?? 0
const wordLeft: Motion = ({ before }) => -(/\S*\s*$/.exec(before.slice(-200))?.[0].length ?? 0)
const wordRight: Motion = ({ after }) => /^\s*\S*/.exec(after)?.[0].length ?? 0
const home: Motion = ({ before }) => before.lastIndexOf('\n') + 1 - before.length
const end: Motion = ({ after }) => `${after}\n`.indexOf('\n')

const up: Motion = (draft) => {
  const above = home(moved(draft, home(draft) - 1))
  return home(draft) - 1 + Math.min(0, above - home(draft))
}
const down: Motion = (draft) => end(draft) + 1 + Math.min(-home(draft), end(moved(draft, end(draft) + 1)))

const MOVES: Record<string, Motion> = {
  ...{ left, right, home, end, up, down },
  ...{ 'ctrl+b': left, 'ctrl+f': right, 'ctrl+a': home, 'ctrl+e': end },
  ...{ 'ctrl+left': wordLeft, 'alt+left': wordLeft, 'alt+b': wordLeft },
  ...{ 'ctrl+right': wordRight, 'alt+right': wordRight, 'alt+f': wordRight },
}

const DELETES: Record<string, Motion> = {
  ...{ backspace: left, delete: right, 'ctrl+d': right, 'ctrl+u': home, 'ctrl+k': end },
  ...{ 'ctrl+w': wordLeft, 'alt+backspace': wordLeft, 'alt+d': wordRight },
}

function moved(draft: Draft, distance: number): Draft {
  const text = textOf(draft)
  const at = Math.max(0, draft.before.length + distance)
  // Never between the halves of a surrogate pair.
  const cut = /[\udc00-\udfff]/.test(text.charAt(at)) ? at - 1 : at
  return { before: text.slice(0, cut), after: text.slice(cut) }
}

export function edit(draft: Draft, { name, text = name === 'alt+enter' ? '\n' : '' }: Press): Draft {
  const distance = (MOVES[name] ?? DELETES[name])?.(draft)
  if (distance === undefined) return text ? { ...draft, before: draft.before + text } : draft
  const { before, after } = moved(draft, distance)
  if (name in MOVES) return { before, after }
  return distance < 0 ? { ...draft, before } : { ...draft, after }
}

export function renderDraft(marker: string, draft: Draft): Frame {
  const indent = widthOf(marker)
  const width = columns() - indent - 1
  const [before, after] = [draft.before.slice(-REACH), draft.after.slice(0, REACH)]
  const above = fold(before, width)
  const first = Math.max(0, above.length - ROWS_AROUND)
  const lines = fold(before + after, width).slice(first, above.length + ROWS_AROUND)
  return {
    lines: hang(marker, lines),
    cursor: { row: above.length - 1 - first, column: indent + widthOf(above.at(-1) ?? '') },
  }
}
