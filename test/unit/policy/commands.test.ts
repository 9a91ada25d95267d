import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseCommand } from '../../../src/core/shell'
import { ordinaryProject, policyFor, projectWithSecrets } from './judge'

const LEVELS = ['askBeforeEdits', 'standard', 'allowAll']

const groups = readFileSync(new URL('commands.txt', import.meta.url), 'utf8')
  .split(/^## /m)
  .slice(1)
  .map((section) => {
    const [heading, ...lines] = section.trim().split('\n')
    const [setting, look, verdicts] = heading.split(' | ')
    return { heading, setting, look, verdicts, commands: lines.map((line) => line.replaceAll('⏎', '\n')) }
  })

const ordinary = (verdicts, look = undefined) =>
  groups
    .filter((group) => group.setting === 'ordinary' && group.verdicts === verdicts && (!look || group.look === look))
    .flatMap(({ commands }) => commands)

test.each(groups)('$heading', async ({ setting, verdicts, commands }) => {
  const project = setting === 'secrets' ? projectWithSecrets() : ordinaryProject()
  const policies = LEVELS.map((level) => policyFor(project, { level }))
  const misjudged = []
  for (const command of commands) {
    const syntax = setting === 'powershell' ? setting : 'posix'
    const given = await Promise.all(policies.map((policy) => policy.command(command, syntax)))
    const kinds = given.map(({ kind }) => kind).join(' ')
    if (kinds !== verdicts) misjudged.push(`${command} → ${kinds}: ${given[1].reason}`)
  }
  expect(misjudged).toEqual([])
})

test('just the commands that need no question count as read-only', async () => {
  const { root } = ordinaryProject()
  const readOnly = async (text) => (await parseCommand(text, root, 'posix')).readOnly
  for (const text of ordinary('allow allow allow')) expect(await readOnly(text), text).toBe(true)
  for (const text of ['ls > x', 'npm test', 'sort -o x y', 'cat $x', 'find . -delete']) {
    expect(await readOnly(text), text).toBe(false)
  }
})

const JOINS = [
  (a, b) => `${a}\n${b}`,
  (a, b) => `(${a}\n) && { ${b}\n}`,
  (a, b) => `(${a}\n) | (${b}\n)`,
  (a, b) => `if (${a}\n); then :; else ${b}\nfi`,
  (a, b) => `(${a}\n); echo "$( ${b}\n)"`,
]

test.each([
  ['ask ask allow', 'standard', ['ask', 'deny']],
  ['deny deny deny', 'allowAll', ['deny']],
])('no allowed command carries through one that is judged %s', async (verdicts, level, expected) => {
  const policy = policyFor(ordinaryProject(), { level, permission: { bash: { 'git status*': 'allow' } } })
  const harmless = fc.constantFrom(...ordinary('allow allow allow').filter((text) => !/^(cd|git|FILE)/.test(text)))
  const property = fc.asyncProperty(
    harmless,
    fc.constantFrom(...ordinary(verdicts)),
    fc.constantFrom(...JOINS),
    async (first, second, join) => {
      expect(expected).toContain((await policy.command(join(first, second))).kind)
    },
  )
  await fc.assert(property, { seed: 3, numRuns: 400 })
})

test('any jumble of shell syntax gets a verdict, and with an unknown program in front never "allow"', async () => {
  const policy = policyFor(ordinaryProject())
  const token = fc.constantFrom(
    ...' \n;&|()<>{}[]$`"\'\\*?!#=,-'.split(''),
    'ls ',
    'find ',
    'sed ',
    '$(',
    '${',
    '<<',
    'for x in ',
  )
  const property = fc.asyncProperty(fc.array(token, { maxLength: 16 }), async (tokens) => {
    expect((await policy.command(`unknown x ${tokens.join('')}`)).kind).not.toBe('allow')
    expect((await policy.command(tokens.join(''))).kind).toMatch(/allow|ask|deny/)
  })
  await fc.assert(property, { seed: 3, numRuns: 1000 })
})
