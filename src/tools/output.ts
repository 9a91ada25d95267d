/** What the model and the user are shown of a command's output. */
import { stripVTControlCharacters } from 'node:util'
import { bothEnds } from '../core/text'
import type { View } from '../protocol/steps'
import type { Capture } from './capture'

const MODEL_BYTES = 24_000
const VIEW_BYTES = 64_000

/** Text as a terminal would have left it: no colour codes, and of a line that was redrawn only its last state. */
export function plainOutput(output: string): string {
  return stripVTControlCharacters(output)
    .split('\n')
    .map((line) => (line.includes('\r') ? (line.split('\r').findLast((state) => state.trim()) ?? '') : line))
    .join('\n')
}

export function presentOutput(command: string, capture: Capture, budget: number): { text: string; view: View } {
  const raw = capture.ends()
  const start = plainOutput(raw.start)
  const isWhole = raw.start === raw.end && capture.whole() !== undefined
  const ends = isWhole
    ? { start, end: start, size: Buffer.byteLength(start) }
    : { ...raw, start, end: plainOutput(raw.end) }
  const within = (bytes: number): string =>
    (ends.size <= bytes ? start : bothEnds(ends, bytes, capture.save())).trimEnd()
  const file = ends.size > VIEW_BYTES ? capture.save() : undefined
  return {
    text: within(Math.min(budget, MODEL_BYTES)),
    view: { type: 'terminal', command, output: within(VIEW_BYTES), file },
  }
}
