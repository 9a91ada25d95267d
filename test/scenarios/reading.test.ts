import { execFileSync } from 'node:child_process'
import { truncateSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { call, play, startChat } from '../support/chat'
import { PNG, tempProject } from '../support/files'

const result = async (files, name, args, options) => (await play(files, [call(name, args)], options)).results()[0]

describe('read_file', () => {
  const f = Array.from({ length: 3000 }, (_, n) => `line ${n + 1}`).join('\n')

  test('pages by offset and limit, and says how to go on', async () => {
    const text = await result({ f }, 'read_file', { file_path: 'f', offset: 10, limit: 1 })
    expect(text).toBe('10→line 10\n[Lines 10-10 of 3000. Continue with offset 11.]')
    expect(await result({ f }, 'read_file', { file_path: 'f' })).toMatch(/Continue with offset 2001/)
    expect(await result({ f }, 'read_file', { file_path: 'f', offset: 4000 })).toMatch(/there are 3,000 lines/)
  })

  test('gives an image to the model', async () => {
    const chat = await play({ 'a.png': PNG }, [call('read_file', { file_path: 'a.png' })])
    expect(JSON.stringify(chat.requests[1])).toContain(`data:image/png;base64,${PNG.toString('base64')}`)
  })

  test.each(['icon.ico', 'icon.png'])('keeps an icon named %s out of the request', async (name) => {
    const icon = Buffer.concat([Buffer.from([0, 0, 1, 0, 1, 0, 16, 16, 0, 0, 1, 0, 32, 0]), Buffer.alloc(60)])
    const chat = await play({ [name]: icon }, [call('read_file', { file_path: name })])
    expect(chat.of('result')[0].outcome).toBe('error')
    expect(JSON.stringify(chat.requests[1])).not.toContain('image_url')
  })

  test('names a file that may have been meant', async () => {
    expect(await result({ 'src/Cart.ts': '' }, 'read_file', { file_path: 'cart.ts' })).toMatch(
      /Did you mean src\/Cart.ts\?/,
    )
  })

  test('refuses a folder, a pipe and a huge file at once', async () => {
    const project = tempProject({ 'dir/a': '', huge: '' })
    execFileSync('mkfifo', [project.path('pipe')])
    truncateSync(project.path('huge'), 3e9)
    const chat = await play(
      {},
      ['dir', 'pipe', 'huge'].map((file_path) => call('read_file', { file_path })),
      { project },
    )
    expect(chat.results().join('\n')).toMatch(/is a folder.*not a regular file.*3 GB, over the limit of 100 MB/s)
  })
})

describe('glob and grep', () => {
  const files = {
    '.gitignore': 'dist/\n*.min.js\n',
    'dist/a.js': 'needle',
    'src/a.min.js': 'needle',
    'src/a.js': 'hay\r\nneedle one\r\nneedle two\r\n',
    'src/deep/b.ts': 'needle',
    '.github/c.yml': 'needle',
    '.git/d': 'needle',
  }

  test.each([
    [{ pattern: '**/*' }, '.gitignore\n.github/c.yml\nsrc/a.js\nsrc/deep/b.ts'],
    [{ pattern: '*.{js,ts}' }, 'src/a.js\nsrc/deep/b.ts'],
    [{ pattern: 'deep/*', path: 'src' }, 'src/deep/b.ts'],
    [{ pattern: './src/*.js', path: 'src' }, 'src/a.js'],
    [{ pattern: '*.py' }, 'No files match.'],
  ])('glob %j respects ignore files', async (args, expected) => {
    expect(await result(files, 'glob', args)).toBe(expected)
  })

  test.each([
    [{ pattern: 'needle' }, '.github/c.yml\n1:needle\nsrc/a.js\n2:needle one\n3:needle two\nsrc/deep/b.ts\n1:needle'],
    [{ pattern: 'one$', include: '*.js' }, 'src/a.js\n2:needle one'],
    [{ pattern: 'needle(?= two)', path: 'src/a.js' }, 'src/a.js\n3:needle two'],
    [{ pattern: '--version' }, 'No matches.'],
    [{ pattern: 'x', path: 'nowhere' }, expect.stringMatching(/nowhere does not exist/)],
    [{ pattern: '(' }, expect.stringMatching(/unclosed group/)],
  ])('grep %j groups by file', async (args, expected) => {
    expect(await result(files, 'grep', args)).toEqual(expected)
  })

  test('take parentheses as they are, and a leading ! as all but', async () => {
    const routes = { 'app/(shop)/page.tsx': 'hit', 'app/other.tsx': 'hit' }
    expect(await result(routes, 'glob', { pattern: 'app/(shop)/*.tsx' })).toBe('app/(shop)/page.tsx')
    expect(await result(routes, 'grep', { pattern: 'hit', include: '!app/*.tsx' })).toBe('app/(shop)/page.tsx\n1:hit')
  })

  test('grep shows the part of a long line that matched', async () => {
    expect(await result({ f: `${'é'.repeat(2000)}needle${'x'.repeat(2000)}` }, 'grep', { pattern: 'needle' })).toMatch(
      /…é+needlex+…$/,
    )
  })

  test('grep counts by file the matches that it leaves out', async () => {
    const text = await result({ a: 'x\n'.repeat(250), b: 'x\n' }, 'grep', { pattern: 'x' })
    expect(text).toMatch(/\[51 more in 2 files: a \(50\), b \(1\)/)
  })

  test('every root is searched, and only the first has relative paths', async () => {
    const project = tempProject({ 'a.txt': 'hit', '../other/a.txt': 'hit' })
    const other = join(project.base, 'other')
    const chat = await play({}, [call('grep', { pattern: 'hit' })], {
      project,
      roots: [project.root, other],
      answer: null,
    })
    expect(chat.results()).toEqual([`${other}/a.txt\n1:hit\na.txt\n1:hit`])
    expect(chat.of('result')[0].view.locations.map(({ label }) => label)).toEqual(['other/a.txt', 'project/a.txt'])
  })
})

test.each([
  ['read_file', { file_path: 'f' }, /cut from/],
  ['grep', { pattern: 'start' }, /…/],
  ['bash', { command: 'cat f' }, /^start.*MB cut here; the whole output is in .*end$/s],
])(
  'one 20 MB line through %s is cut, on whole characters, and the cut is announced',
  async (name, args, announcement) => {
    const text = await result({ f: `start${'😀'.repeat(5_000_000)}end` }, name, args)
    expect(text).toMatch(announcement)
    expect(Buffer.byteLength(text)).toBeLessThan(30_000)
    expect(text.isWellFormed() && !text.includes('\ufffd')).toBe(true)
  },
)

describe("the project's instructions", () => {
  const system = (chat) => chat.requests[0].messages[0].content

  test('come from AGENTS.md, or else CLAUDE.md', async () => {
    const both = system(await play({ 'AGENTS.md': '\ufeffUse tabs.\r\nBe kind.\r\n', 'CLAUDE.md': 'Use spaces.' }, []))
    expect(both).toContain('\n\nUse tabs.\nBe kind.\n\n')
    expect(both).not.toContain('Use spaces.')
    expect(system(await play({ 'CLAUDE.md': 'Use spaces.' }, []))).toContain('Use spaces.')
  })

  test('in a folder arrive once, when it is first touched', async () => {
    const files = { 'api/AGENTS.md': 'API rule.', 'api/v1/a': '', 'api/b': '', 'web/AGENTS.md': 'Web rule.' }
    const chat = await play(
      files,
      ['api/v1/a', 'api/b'].map((file_path) => call('read_file', { file_path })),
    )
    expect(chat.requests.map((request) => JSON.stringify(request).match(/(API|Web) rule\./g))).toEqual([
      null,
      ['API rule.'],
      ['API rule.'],
    ])
  })
})

test("a search of a folder brings that folder's instructions", async () => {
  const chat = await play({ 'pkg/AGENTS.md': 'Package rule.' }, [call('glob', { pattern: '*.js', path: 'pkg' })])
  expect(chat.requests[1].messages.at(-1).content).toContain('Package rule.')
})

test('a selection from a file that may not be read is left out', async () => {
  const chat = await startChat({ script: ['Seen.'], settings: { permission: { read: { 'private/**': 'deny' } } } })
  await chat.say('Look.', [
    { label: 'private/a:1', location: { path: chat.path('private/a'), label: '' }, text: 'salary' },
  ])
  expect([chat.requests[0].messages[1].content, chat.of('notice')]).toMatchObject([
    'Look.',
    [{ text: expect.stringContaining('not attached') }],
  ])
})

describe('mentions', () => {
  async function sent(text, project) {
    const chat = await startChat({ project, script: ['Seen.'] })
    await chat.say(text)
    return { chat, content: chat.requests[0].messages[1].content }
  }

  test('attach files, ranges and folders, and leave other words alone', async () => {
    const project = tempProject({ 'my file.txt': 'spaced', 'src/a.js': 'one\ntwo\nthree' })
    const { chat, content } = await sent(
      'See @"my file.txt", @src/a.js:2-2 and @src/. Ask me@src or @types/node',
      project,
    )
    expect(chat.of('user')[0].attachments.map(({ label }) => label)).toEqual(['my file.txt', 'src/a.js:2-2', 'src'])
    expect(content).toMatch(/1→spaced.*2→two\n\[Lines 2-2.*name="src">\nsrc\/a.js/s)
  })

  test('@changes has the diff and the new files', async () => {
    const project = tempProject({ a: 'old\n' })
    project.commit()
    project.write({ a: 'new\n', fresh: '' })
    expect((await sent('Review @changes', project)).content).toMatch(/-old\n\+new.*New files:\nfresh/s)
  })

  test('one that cannot be attached is explained, and the message still goes', async () => {
    const { chat, content } = await sent('Review @changes', tempProject())
    expect(chat.of('notice')[0].text).toBe('@changes was not attached. This is not a git repository.')
    expect(content).toBe('Review @changes')
  })
})
