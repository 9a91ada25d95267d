import fc from 'fast-check'
import { expect, test } from 'vitest'
import { diffView } from '../../src/core/diff'
import { toLines } from '../../src/vscode/assist/text/lines'
import { applyPatch, isClipped, parsePatch } from '../../src/vscode/assist/text/patch'
import { placeBlock } from '../../src/vscode/assist/text/placing'

const place = (file, block, selection) => placeBlock(toLines(file), toLines(block), selection)?.join('\n')
const patched = (file, patch) => applyPatch(toLines(file), parsePatch(toLines(patch)))?.join('\n')
const shownPatch = (before, after) => diffView({ path: '/a', label: 'a' }, before, after).patch

const SUM = 'function sum(a) {\n  return a\n}'
const CART = 'class Cart {\n\tadd(x) {\n\t\tpush(x)\n\t}\n\n\tclear() {\n\t\treset()\n\t}\n}'
const FILE = `// Adds.\n${SUM}\n\n${CART}\n`

test.each([
  ['a function with a new signature', 'function sum(a, b) {\n  return a + b\n}', SUM],
  ['a function with its comment', '// Sums.\nfunction sum() {\n  return 0\n}', `// Adds.\n${SUM}`],
])('%s replaces its definition', (_, block, old) => {
  expect(place(FILE, block)).toBe(FILE.replace(old, block))
})

test("a method takes the file's margin and tabs", () => {
  expect(place(FILE, 'add(x) {\n  if (x) {\n    push(x)\n  }\n}')).toBe(
    FILE.replace('\t\tpush(x)', '\t\tif (x) {\n\t\t\tpush(x)\n\t\t}'),
  )
})

test('a selection, lines between two known ones, and an empty file are certain places', () => {
  expect(place(FILE, 'return -a', { start: 2, end: 3 })).toBe(FILE.replace('return a', 'return -a'))
  expect(place('x\na = 1\nb = 2\nc = 3\n', 'a = 1\nb = 5\nc = 3')).toBe('x\na = 1\nb = 5\nc = 3\n')
  expect(place('', 'a')).toBe('a\n')
})

test.each([
  ['new code', 'function product() {\n  return 1\n}'],
  ['an excerpt of a class', 'class Cart {\n  add(x) {\n    unshift(x)\n  }\n}'],
  ['the top of a function', 'function sum(a, b) {\n  check(b)'],
  ['two definitions', 'function sum() {\n}\nfunction other() {\n}'],
  ['a "rest unchanged" comment', 'function sum(a) {\n  check(a)\n  // rest unchanged\n}'],
  ['an ellipsis', 'function sum(a, b) { ... }'],
])('%s has no certain place', (_, block) => {
  expect(place(FILE, block)).toBeUndefined()
})

test('a name that is defined twice is no place, and a selection is none for a block that leaves code out', () => {
  expect(place(`${SUM}\n${SUM}`, 'function sum() {\n}')).toBeUndefined()
  expect(place(FILE, 'check(a)\n// ...', { start: 1, end: 4 })).toBeUndefined()
})

test('a diff is placed by its lines, and its numbers only settle a tie', () => {
  const patch = 'diff --git a/x.js b/x.js\n--- a/x.js\n+++ b/x.js\n@@ -90,9 +90,1 @@\n-  return a\n+  return 0\n }'
  expect(parsePatch(toLines(patch)).paths).toEqual(['x.js'])
  expect(patched(FILE, patch)).toBe(FILE.replace('return a', 'return 0'))
  expect(patched('a\nb\na\n', '@@ -3 +3 @@\n-a\n+c')).toBe('a\nb\nc\n')
  for (const unclear of ['@@\n-a\n+c', '@@\n-z\n+c', '@@\n+c', '@@\n-b\n+c\n@@\n-b\n+d'])
    expect(patched('a\nb\na\n', unclear)).toBeUndefined()
})

test("a question's patch gives back the text that it was made from, unless it was clipped", () => {
  const text = fc
    .array(fc.constantFrom('a\n', 'b\n', '  c\n', '\td\n', '\n', '-- x\n'), { maxLength: 30 })
    .map((all) => all.join(''))
  fc.assert(
    fc.property(text, text, (before, after) => {
      fc.pre(before !== after)
      expect(patched(before, shownPatch(before, after))).toBe(after)
    }),
    { seed: 5, numRuns: 1000 },
  )
  const clipped = ['b\n', 'b\n'.repeat(3000), 'b'.repeat(3000)].map((after) =>
    isClipped(toLines(shownPatch('a\n', after))),
  )
  expect(clipped).toEqual([false, true, true])
})

test.each([
  ['drop a decorator', '@login_required\ndef f():\n    return 1\n', '# faster\ndef f():\n    return 2'],
  ['drop a directive', '// @ts-nocheck\nfunction f() {\n  a()\n}\n', '// Faster.\nfunction f() {\n  b()\n}'],
  ['replace every field', 'interface U {\n  a: 1\n  b: 2\n  c: 3\n}\n', 'interface U {\n  phone: string\n}'],
])('a block that would %s has no certain place', (_, file, block) => {
  expect(placeBlock(file.split('\n'), block.split('\n'))).toBeUndefined()
})
