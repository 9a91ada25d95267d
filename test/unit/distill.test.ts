import { tmpdir } from 'node:os'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { paced } from '../../src/core/shell/pacing'
import { mine, withoutVariants } from '../../src/features/memory/distill/mine'
import { stepReader } from '../../src/features/memory/distill/steps'

const reader = (syntax = 'posix') => stepReader({ roots: [tmpdir()], shell: { syntax } })
const run = (command) => ({ label: { action: 'run', subject: '' }, arguments: JSON.stringify({ command }) })
const described = (steps) => steps.map(({ kind, key }) => (kind === 'filler' ? kind : `${kind}: ${key}`))

test.each([
  ['npm version 1.2.3 --no-git-tag-version', ['telling: npm version']],
  ['CI=1 npm run deploy:staging 2>&1 | tail -5', ['telling: npm run deploy:staging']],
  ['npx -y prisma migrate dev --name add_users', ['telling: prisma migrate']],
  ['(cd api && node ./scripts/seed.js users.json)', ['telling: node scripts/seed.js']],
  ['gh release create v2.0.0 --notes "a; b && c"', ['telling: gh release create']],
  ['cat dump.sql | psql -d shop', ['telling: psql shop']],
  ['git add -A && git -C . commit -m "Fix it"; git tag v1.0', ['filler', 'everyday: git commit', 'telling: git tag']],
  [
    `git commit -m "$(cat <<'EOF'\nSay "so"\nnpm publish\nEOF\n)"\ngit push`,
    ['everyday: git commit', 'everyday: git push'],
  ],
  ['git status && git tag && ls src | grep a', []],
  ['npx vitest run a.test.ts; npx tsc; python3 -c "print(1)"', ['filler', 'filler', 'filler']],
])('%s', async (command, expected) => {
  expect(described(await reader()(run(command)))).toEqual(expected)
})

test('PowerShell commands, and MCP tools that are not look-ups, are steps too', async () => {
  const read = reader('powershell')
  const use = (subject) => read({ label: { action: 'use', subject }, arguments: '{}' })
  expect(described(await read(run('.\\scripts\\Deploy.ps1 -Tag v2')))).toEqual(['telling: scripts/deploy.ps1'])
  expect(described(await use('github__create_release'))).toEqual(['telling: github__create_release'])
  expect(await use('github__list_issues')).toEqual([])
})

/** A capital is a telling step, a small letter an everyday one, and a dot filler. */
const kindOf = (key) => (key === '.' ? 'filler' : key < 'a' ? 'telling' : 'everyday')
const chatsOf = (texts, familyOf = (index) => index) =>
  texts.map((text, index) => ({ family: familyOf(index), steps: [...text].map((key) => ({ key, kind: kindOf(key) })) }))
const mined = (...args) => paced(mine(chatsOf(...args)))
const spelled = (routines) => routines.map(({ keys }) => keys.join(''))

test('a routine is found whole, whatever edits, checks and retries lie within it', async () => {
  const [routine, ...others] = await mined(['X..A.BBc', 'AB...cY'])
  expect([routine.keys, others]).toEqual([['A', 'B', 'c'], []])
  expect(routine.occurrences).toMatchObject([
    { start: 3, end: 8 },
    { start: 0, end: 6 },
  ])
})

test('everyday work, repeats within one chat, and forks are no routine', async () => {
  expect(await mined(['..ab..ab', '..ab', '.ab'])).toEqual([])
  expect(await mined(['ABCABC', 'XY'])).toEqual([])
  expect(await mined(['ABC', 'ABC'], () => 'one')).toEqual([])
})

test('the whole routine outranks its commoner fragment, which is then dropped', async () => {
  const routines = await mined(['ABCD', 'ABCD', 'AB', 'AB', 'AB', 'Xy', 'Xy'])
  expect(spelled(routines)).toEqual(['ABCD', 'AB', 'Xy'])
  expect(spelled(await paced(withoutVariants(routines, 10)))).toEqual(['ABCD', 'Xy'])
})

test('it finds exactly the sequences that trying every one finds', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'ABCd.'), maxLength: 12 })
  const property = fc.asyncProperty(fc.array(text, { maxLength: 5 }), async (texts) => {
    const familyOf = (index) => index % 3
    const bare = texts.map((each) => each.replaceAll('.', '').replace(/(.)\1+/g, '$1'))
    const families = (part) => new Set(bare.flatMap((each, index) => (each.includes(part) ? familyOf(index) : []))).size
    const count = (part) => bare.join(' ').match(new RegExp(`(?=${part})`, 'g'))?.length
    const parts = bare.flatMap((each) =>
      [...each].flatMap((_, from) => [...each].map((_, to) => each.slice(from, to + 1))),
    )
    const expected = [...new Set(parts)]
      .filter((part) => part.length > 1 && /[A-Z]/.test(part) && families(part) > 1)
      .filter((part) => [...'ABCd'].every((key) => ![count(key + part), count(part + key)].includes(count(part))))

    const routines = await mined(texts, familyOf)
    expect(spelled(routines).sort()).toEqual(expected.sort())
    for (const { keys, occurrences } of routines) expect(occurrences).toHaveLength(families(keys.join('')))
  })
  await fc.assert(property, { seed: 7, numRuns: 300 })
})
