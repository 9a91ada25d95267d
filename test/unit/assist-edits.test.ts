import fc from 'fast-check'
import { expect, test } from 'vitest'
import { splitLines } from '../../src/core/diff'
import { applyEdits, editsBetween, follow } from '../../src/vscode/assist/text/edits'

const check = (property) => fc.assert(property, { seed: 11, numRuns: 2000 })
// So few different lines that nearly every one has a twin.
const line = fc.constantFrom('a\n', 'b\n', '}\n', '\n', 'a\r\n')
const lines = (minLength = 0, maxLength = 14) => fc.array(line, { minLength, maxLength })

/** Makes each change to the text, and gives what applying the proposal then leads to. */
function afterChanges(before, after, ...changes) {
  let [text, edits] = [before, editsBetween(before, after)]
  for (const [rangeOffset, rangeLength, typed] of changes) {
    text = text.slice(0, rangeOffset) + typed + text.slice(rangeOffset + rangeLength)
    edits = edits.map((edit) => follow(edit, { rangeOffset, rangeLength, text: typed }))
  }
  return applyEdits(edits, text)
}

test('with no typing, the edits give exactly the proposed text', () => {
  const text = fc.tuple(lines(), fc.constantFrom('', 'a')).map((parts) => parts.flat().join(''))
  check(fc.property(text, text, (before, after) => afterChanges(before, after) === after))
})

test('an edit lands on its own lines, however they move, and never on a twin', () => {
  const typing = fc.array(fc.record({ at: fc.nat(), remove: fc.nat(2), add: lines(0, 2) }), { maxLength: 5 })
  const outcomes = { rebased: 0, refused: 0 }
  check(
    fc.property(lines(1), fc.nat(), typing, (original, pick, steps) => {
      // Lines are objects here, so the test knows which of the twins is the target.
      const file = original.map((text) => ({ text }))
      const target = file[pick % file.length]
      const textOf = (some, proposed = false) => some.map((l) => (proposed && l === target ? 'NEW\n' : l.text)).join('')
      const [before, after] = [textOf(file), textOf(file, true)]
      const [{ start, oldText }, ...others] = editsBetween(before, after)
      fc.pre(
        others.length === 0 && oldText === target.text && start === textOf(file.slice(0, file.indexOf(target))).length,
      )

      const changes = steps.map(({ at, remove, add }) => {
        const index = at % (file.length + 1)
        const offset = textOf(file.slice(0, index)).length
        // What is typed over the target differs from it, since the same text in the same place is still the target.
        const retyped = !file.includes(target) || file.slice(index, index + remove).includes(target)
        const added = add.map((text) => ({ text: retyped ? `mine ${text}` : text }))
        return [offset, textOf(file.splice(index, remove, ...added)).length, textOf(added)]
      })
      const survives = file.includes(target)
      outcomes[survives ? 'rebased' : 'refused']++
      expect(afterChanges(before, after, ...changes)).toBe(survives ? textOf(file, true) : undefined)
    }),
  )
  expect(Math.min(outcomes.rebased, outcomes.refused)).toBeGreaterThan(100)
})

test('typing anywhere on a target line is refused, and taking it back makes the edit good again', () => {
  const [before, after] = ['one\ntwo\nthree', 'one\n2\n3']
  for (let at = 4; at <= before.length; at++) {
    expect(afterChanges(before, after, [at, 0, 'x'])).toBeUndefined()
    expect(afterChanges(before, after, [at, 0, 'x'], [at, 1, ''])).toBe(after)
    expect(afterChanges(before, after, [at - 1, 1, ''], [at - 1, 0, before[at - 1]])).toBe(after)
  }
})

test('after a reload of the whole file, only lines without a twin are found again', () => {
  const reload = (before, after, text) => afterChanges(before, after, [0, before.length, text])
  expect(reload('a\nb\n', 'a\nB\n', 'top\na\nb\nend\n')).toBe('top\na\nB\nend\n')
  expect(reload('a\nb\n', 'a\nB\n', 'b\na\nb\n')).toBeUndefined()
  expect(reload('b\na\nb\n', 'b\na\nB\n', 'b\na\nchanged\n')).toBeUndefined()
})

test('an insertion holds on to the line beside it', () => {
  expect(editsBetween('a\nb\n', 'a\nnew\nb\n').map(({ oldText }) => splitLines(oldText))).toEqual([['a\n']])
  expect(afterChanges('a\nb\n', 'a\nnew\nb\n', [0, 2, ''])).toBeUndefined()
  expect(afterChanges('', 'new\n', [0, 0, 'mine'])).toBeUndefined()
})
