import { expect, test } from 'vitest'
import { fenced, onlyCodeBlock } from '../../src/vscode/assist/text/fences'
import { commitRequest, mergeRequest, rewriteRequest } from '../../src/vscode/assist/text/requests'

const source = (lines) => ({ name: 'a.py', language: 'python', lines })
const LINES = ['def f(x):', '    a = 1', '    b = 2', '    return a + b', '']
const rewritten = (reply, end = 4) => rewriteRequest(source(LINES), { start: 1, end }, 'Do it', []).read(reply)

test('a code block survives fences inside it, and a reply must have exactly one', () => {
  expect(onlyCodeBlock(`Here:\n${fenced('```\nx\n```', 'md')}\nDone.`)).toEqual(['```', 'x', '```'])
  for (const reply of ['prose', '```js\nopen', `${fenced('a')}\n${fenced('b')}`])
    expect(onlyCodeBlock(reply)).toBeUndefined()
})

test('a rewrite gets back the margin and the final line end that the model dropped', () => {
  expect(rewritten(fenced('if x:\n    return 3'), 5)).toEqual(['def f(x):', '    if x:', '        return 3', ''])
})

test.each([
  [fenced('    a = 5\n    # rest of the function'), 'in place of code'],
  [fenced('    a = 5\n    ...'), 'in place of code'],
  [fenced('    a = "[redacted key]"'), 'overwrite a key'],
  ['It needs an import.', 'It needs an import.'],
])('the reply %j is not proposed', (reply, reason) => {
  expect(() => rewritten(reply)).toThrow(reason)
})

test('a new comment may say "unchanged"', () => {
  expect(rewritten(fenced(['    # x is unchanged', ...LINES.slice(1, 4)].join('\n')))).toHaveLength(6)
})

test('a request in a huge file is small, and has its imports, the surroundings and the problems', () => {
  const lines = ['import os', ...Array.from({ length: 50_000 }, (_, index) => `value_${index} = ${index}`)]
  const { text } = rewriteRequest(source(lines), { start: 9001, end: 9002 }, 'Do it', ['Line 9002: bad'])
  expect(text.length).toBeLessThan(7000)
  for (const part of ['import os', 'value_8950 ', 'value_9030 ', 'Line 9002: bad']) expect(text).toContain(part)
  expect(() => mergeRequest(source(lines), ['x'])).toThrow('Select the lines')
})

test('a block that leaves code out is merged, but never deletes any', () => {
  const { read } = mergeRequest(source(LINES), ['def f(x):', '    a = 5', '    # ... existing code ...'])
  expect(read(fenced('@@\n-    a = 1\n+    a = 5'))).toEqual(LINES.with(1, '    a = 5'))
  expect(() => read(fenced('@@\n-    a = 1\n-    b = 2\n+    a = 5'))).toThrow('would delete lines')
  expect(() => read(fenced('@@\n-    b = 2\n+    # ... existing code ...'))).toThrow('in place of code')
  expect(() => read(fenced('@@\n-    c = 3\n+    a = 5'))).toThrow('no clear place')
})

test('a huge change crowds no other out of a commit request', () => {
  const file = (name, lines) => `diff --git a/${name} b/${name}\n${`+${name}\n`.repeat(lines)}`
  const { text, read } = commitRequest(file('lock', 100_000) + file('code', 500), 'fix: x', '')
  expect(text.length).toBeLessThan(25_000)
  expect(text).toContain(file('code', 500))
  expect(commitRequest(file('many', 200).repeat(5000), '', '').text.length).toBeLessThan(25_000)
  expect(read(fenced('fix: y\n\nBecause.'))).toBe('fix: y\n\nBecause.')
  expect(() => read(' ')).toThrow('no commit message')
})
