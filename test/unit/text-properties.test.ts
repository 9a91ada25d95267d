import { applyPatch } from 'diff'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { diffHunks, diffView, patchLines, splitLines } from '../../src/core/diff'
import { clip, head, tail } from '../../src/core/text'
import { replaceText } from '../../src/tools/editing/replace'

const check = (property) => fc.assert(property, { seed: 7, numRuns: 500 })
const line = fc.constantFrom('a', 'b', '\tc', '  d', '', '$&', '世')
const linesWith = (...ends) =>
  fc.array(fc.tuple(line, fc.constantFrom(...ends)), { maxLength: 25 }).map((all) => all.flat().join(''))

test('an edit leaves every character around its target as it was, whatever the line ends', () => {
  const anyText = linesWith('\n', '\r\n')
  check(
    fc.property(anyText, anyText, anyText, linesWith('\n'), (before, inside, after, newText) => {
      const oldText = `<${inside.replaceAll('\r', '')}>`
      const { text } = replaceText(`${before}<${inside}>${after}`, { oldText, newText })
      expect(text.startsWith(before) && text.endsWith(after)).toBe(true)
      expect(text.slice(before.length, text.length - after.length).replaceAll('\r', '')).toBe(newText)
    }),
  )
})

test('lines that an edit quotes but does not change keep their own line ends', () => {
  check(
    fc.property(linesWith('\n', '\r\n'), (inside) => {
      const quoted = `<\n${inside.replaceAll('\r', '')}`
      expect(replaceText(`<\n${inside}old`, { oldText: `${quoted}old`, newText: `${quoted}new` }).text).toBe(
        `<\n${inside}new`,
      )
    }),
  )
})

test('hunks, and the patch that is shown, lead from the old text to the new', () => {
  check(
    fc.property(linesWith('\n'), linesWith('\n'), (before, after) => {
      const [old, fresh] = [splitLines(before), splitLines(after)]
      expect(patchLines(old, fresh, diffHunks(old, fresh)).join('')).toBe(after)
      if (before !== after) expect(applyPatch(before, `${diffView({}, before, after).patch}\n`)).toBe(after)
    }),
  )
})

test('a change in the middle of a text is shown at its line, with three lines on each side', () => {
  const around = linesWith('\n', '\r\n')
  check(
    fc.property(around, around, (above, below) => {
      const { patch, location } = diffView({}, `${above}old\n${below}`, `${above}new\n${below}`)
      const [lead, trail] = [splitLines(above).slice(-3), splitLines(below).slice(0, 3)]
      const line = splitLines(above).length + 1
      const range = `${line - lead.length},${lead.length + 1 + trail.length}`
      const quoted = (lines) => lines.map((text) => ` ${text.replace(/\r?\n/, '')}`)
      expect(patch.split('\n')).toEqual([
        `@@ -${range} +${range} @@`,
        ...quoted(lead),
        '-old',
        '+new',
        ...quoted(trail),
      ])
      expect(location.line).toBe(line)
    }),
  )
})

test('a cut never splits a character or exceeds its size', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '\n', 'é', '世', '😀'), maxLength: 40 })
  check(
    fc.property(text, fc.integer({ min: 1, max: 60 }), (whole, size) => {
      expect(whole.startsWith(head(whole, size)) && whole.endsWith(tail(whole, size))).toBe(true)
      for (const part of [head(whole, size), tail(whole, size)])
        expect(Buffer.byteLength(part)).toBeLessThanOrEqual(size)
      expect([head, tail, clip].every((cut) => cut(whole, size).isWellFormed())).toBe(true)
    }),
  )
})
