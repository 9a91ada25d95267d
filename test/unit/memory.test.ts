import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { parse, rebase, revise, TEMPLATE } from '../../src/features/memory/document'
import { memoryPrompt } from '../../src/features/memory/importance'
import { Progress } from '../../src/features/memory/progress'
import { DAY_MS } from '../../src/features/memory/recent'
import { repositoryRoot } from '../../src/node/repository-root'
import { projectFolder } from '../../src/node/session-store'
import { tempProject } from '../support/files'

const V1 = readFileSync('test/fixtures/memory/v1.md', 'utf8')
const source = { date: '2027-01-02', chat: 'abc' }
const texts = (document) => parse(document).map(({ text }) => text)

describe('MEMORY.md', () => {
  test('version 1 reads whole, with any line end', () => {
    expect(texts(V1)).toEqual([
      'Use pnpm, never npm.',
      'Prices are whole cents, since floats drift.',
      '`make db` starts the test database.',
      'The staging host is slow on Mondays.',
      'Invoices are built in `src/invoice.ts`.',
      'Tag first,\nthen run:\n\n```sh\n# not a heading\n- not a bullet\n```',
      'Announce it\n  * in the channel',
    ])
    expect(parse(V1)[0]).toMatchObject({ heading: 'Rules', source: { date: '2027-01-02', chat: '3f2a9c1b7d4e' } })
    const revised = (document) => revise(document, parse(document).slice(1, 2), [{ heading: 'Rules', text: 'New.' }])
    for (const end of ['\r\n', '\r']) {
      expect(parse(V1.replaceAll('\n', end))).toEqual(parse(V1))
      expect(revised(V1.replaceAll('\n', end))).toBe(revised(V1).replaceAll('\n', end))
    }
  })

  test('an entry keeps the headings above it, and many of them neither burst the budget nor push out a global rule', () => {
    const scoped = (document, scope) => parse(document).map((entry) => ({ ...entry, scope }))
    const many = Array.from({ length: 400 }, (_, n) => `### Area ${n}\n - force push\n • rebase\n`).join('')
    const global = scoped('## Facts\n- Mine. (2020-01-01, chat a)', 'global')
    const prompt = memoryPrompt([...scoped(`## Never\n${many}`, 'project'), ...global], 1000)
    expect(prompt).toContain('Project memory, Never, Area 0:\n- force push\n- rebase\n')
    expect(prompt).toContain('Mine.')
    expect(prompt.length).toBeLessThan(1200)
  })

  test('a newer version is refused', () => {
    expect(() => parse(V1.replace('version 1', 'version 2'))).toThrow('newer version')
  })

  const line = fc.constantFrom(
    '',
    '# Mine',
    '## rules',
    '## Facts:',
    '- a',
    '* b',
    '  more',
    'prose',
    '```',
    '<!-- c -->',
    '<!-- open',
    '-->',
    '1. one',
  )
  const handWritten = fc
    .tuple(fc.array(line, { maxLength: 14 }), fc.constantFrom('\n', '\r\n'), fc.boolean())
    .map(([lines, end, isEnded]) => lines.join(end) + (isEnded ? end : ''))

  test('an entry can be added to any file, and no line of the file changes', () => {
    const property = fc.property(handWritten, fc.constantFrom('Rules', 'Facts'), (before, heading) => {
      const after = revise(before, [], [{ heading, text: 'New.', source }])
      expect(
        parse(after)
          .filter(({ source }) => source)
          .map(({ text }) => text),
      ).toEqual(['New.'])
      expect(texts(after).filter((text) => text !== 'New.')).toEqual(texts(before))
      const kept = (document) =>
        document.split(/\r?\n/).filter((each) => each && !/New\.|^## (Rules|Facts)$/.test(each))
      expect(kept(after)).toEqual(kept(before))
    })
    fc.assert(property, { seed: 8, numRuns: 1000 })
  })

  test('a suggestion is carried over to a file that has moved on', () => {
    const stale = parse(V1).filter(({ text }) => text.includes('staging'))
    const after = revise(V1, stale, [{ heading: 'Rules', text: 'Suggested.', source }])
    const current = V1.replace('## Rules\n', '## Rules\n- Typed meanwhile\n').replace('whole cents', 'integer cents')
    expect(texts(rebase(V1, after, current))).toEqual([
      'Typed meanwhile',
      'Use pnpm, never npm.',
      'Suggested.',
      ...texts(current)
        .slice(2)
        .filter((text) => !text.includes('staging')),
    ])
  })

  test('the prompt takes rules, then what is by hand, then the latest, and counts the rest', () => {
    const entries = parse(V1).map((entry) => ({ ...entry, scope: 'project' }))
    const prompt = memoryPrompt(entries, 400)
    const places = ['Use pnpm', 'Tag first', 'whole cents', 'make db', 'Invoices'].map((words) => prompt.indexOf(words))
    expect(places).toEqual(places.toSorted((a, b) => a - b))
    expect(places).not.toContain(-1)
    expect(prompt).not.toMatch(/staging|chat 0b/)
    expect(prompt).toContain('1 other entry')
    expect(memoryPrompt(parse(TEMPLATE), 1000)).toBeUndefined()
  })
})

describe('whose memory a folder has', () => {
  test('worktrees, subfolders and links share their repository; a forged .git file does not', () => {
    const { base, root, commit, git } = tempProject({ 'lib/a.txt': '' })
    commit()
    git('worktree', 'add', '-q', join(base, 'tree'))
    symlinkSync(root, join(base, 'link'))
    for (const folder of ['project/lib', 'tree', 'tree/lib', 'link'])
      expect(repositoryRoot(join(base, folder), base)).toBe(root)
    mkdirSync(join(base, 'forged'))
    cpSync(join(base, 'tree/.git'), join(base, 'forged/.git'))
    expect(repositoryRoot(join(base, 'forged'), base)).toBe(join(base, 'forged'))
  })

  test('a repository of dotfiles does not join the folders beneath the home folder', () => {
    const { root, path, commit } = tempProject({ 'one/a.txt': '' })
    commit()
    expect(repositoryRoot(path('one'), root)).toBe(path('one'))
  })
})

describe('dream.json', () => {
  test('version 1 reads whole, and a damaged one starts afresh', () => {
    const { home, root } = tempProject()
    const path = join(projectFolder(home, root), 'dream.json')
    cpSync('test/fixtures/memory/dream-v1.json', path)
    expect(new Progress(home, root).read()).toEqual({
      version: 1,
      read: { '0b1c2d3e4f5a': 42 },
      ran: { dream: 1798848000000 },
    })
    writeFileSync(path, '{"vers')
    expect(new Progress(home, root).read().read).toEqual({})
  })

  test('routines are opt-in, and of two windows only one starts each', async () => {
    const { home, root } = tempProject()
    const due = (settings, day) => new Progress(home, root).takeDue(settings, (100 + day) * DAY_MS)
    expect(await due({}, 0)).toEqual([])
    const settings = { dreamEveryDays: 7, distillEveryDays: 30 }
    expect((await Promise.all([due(settings, 0), due(settings, 0)])).flat()).toEqual(['dream', 'distill'])
    expect(await due(settings, 6)).toEqual([])
    expect(await due(settings, 7)).toEqual(['dream'])
  })
})
