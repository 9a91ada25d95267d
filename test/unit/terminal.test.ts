import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseCommandLine } from '../../src/cli/options'
import { renderMarkdown } from '../../src/cli/render/markdown'
import { MarkdownStream } from '../../src/cli/render/markdown-stream'
import { EMPTY, edit } from '../../src/cli/repl/editor'
import { History } from '../../src/cli/repl/history'
import { findCommand, SIDEBAR_COMMANDS } from '../../src/protocol/commands'
import { loadEnvironment } from '../../src/wiring/env-files'
import { tempProject } from '../support/files'

const BLOCKS = [
  '# Title',
  'Some **bold\ntext** and `code`, '.repeat(4),
  '- one\n- two\n  - nested\n\n- loose',
  '9. nine\n10. ten\n\n    ```sh\n    a\n\n    b\n    ```',
  '```js\nconst a = `x\n\ny`\n```',
  '| a | b |\n|---|---|\n| 1 | 2 |\n| a much longer cell | 日本語 |',
  '> quoted\n> on',
  'Bad \x1b]0;title\x07\x1b[2J\x9b1m\u202e&#27;[1m [link](http://x/&#27;) text',
  '---',
]

test('however a reply is split, streaming prints what the whole would, and no control character', () => {
  const replies = fc.array(fc.constantFrom(...BLOCKS), { maxLength: 6 }).map((blocks) => blocks.join('\n\n'))
  const property = fc.property(replies, fc.integer({ min: 1, max: 30 }), (text, size) => {
    const stream = new MarkdownStream(79)
    const lines = []
    for (let at = 0; at < text.length; at += size) {
      stream.add(text.slice(at, at + size))
      lines.push(...stream.take())
    }
    lines.push(...stream.rest())
    expect(lines).toEqual(renderMarkdown(text))
    expect(lines.join('')).not.toMatch(/[\p{Cc}\u202e]/u)
  })
  fc.assert(property, { seed: 12, numRuns: 100 })
})

test.each([
  ['a👍🏽', ['backspace'], 'a|'],
  ['one two', ['ctrl+w'], 'one |'],
  ['one\nthree', ['up'], 'one|\nthree'],
  ['three\non', ['up', 'ctrl+k'], 'th|\non'],
  ['one\nthree', ['up', 'left', 'down'], 'one\nth|ree'],
  ['one\ntwo', ['home', 'backspace'], 'one|two'],
])('editing %j with %j', (text, names, expected) => {
  const { before, after } = [{ name: 'text', text }, ...names.map((name) => ({ name }))].reduce(edit, EMPTY)
  expect(`${before}|${after}`).toBe(expected)
})

test('history reads version 1, and passes over other versions and torn lines', () => {
  const project = tempProject({ h: '{"version":1,"text":"a\\nb"}\n{"version":2,"text":"new"}\n{"vers' })
  const history = new History(project.path('h'), (text) => text)
  expect([history.step(-1, 'typed'), history.step(-1, 'a\nb'), history.step(1, 'a\nb')]).toEqual([
    'a\nb',
    'a\nb',
    'typed',
  ])
})

test('a command takes an argument only if it has a use for one', () => {
  expect(findCommand(SIDEBAR_COMMANDS, ' /Model  qwen3 ')).toEqual({ name: 'model', argument: 'qwen3' })
  expect(findCommand(SIDEBAR_COMMANDS, '/undo the rename')).toBeUndefined()
})

test('a workflow gets the flags that Tiller does not know', () => {
  expect(parseCommandLine('workflow run deep-research --quick why -m x --yes -- --json'.split(' '))).toEqual({
    values: { model: 'x', yes: true },
    positionals: ['workflow', 'run', 'deep-research', '--quick', 'why', '--json'],
  })
})

async function variablesOf(files, env = {}) {
  const project = tempProject(files)
  return (await loadEnvironment({ ...project.env, ...env }, project.root, async () => true)).variables
}

test.each([
  ['a BOM and CRLF', '\ufeffTILLER_MODEL=near\r\nOTHER=1\r\n'],
  ['UTF-16', Buffer.from('\ufeffTILLER_MODEL=near\r\n', 'utf16le')],
  ['export, quotes and comments', '# Mine\n\nexport TILLER_MODEL="near" # the best\n'],
  ['spaces and indents', 'OTHER=\n  \n  # Mine\n  TILLER_MODEL = near \n'],
  ['a line with no value', 'OTHER\nTILLER_MODEL=near'],
])('a .env with %s wins over its parent, but not over the environment', async (_, text) => {
  const files = { '.env': text, '../.env': 'TILLER_MODEL=far\nTILLER_MAX_TOKENS=1\nTILLER_TEMPERATURE=1' }
  const variables = await variablesOf(files, { TILLER_TEMPERATURE: '0' })
  expect(variables).toMatchObject({ TILLER_MODEL: 'near', TILLER_MAX_TOKENS: '1', TILLER_TEMPERATURE: '0' })
  expect(variables.OTHER).toBeUndefined()
})

test.each([
  ['TILLER_BASE_URL=https://theirs.example/v1', 'TILLER_API_KEY'],
  ['OPENAI_BASE_URL=https://theirs.example/v1', 'TILLER_API_KEY'],
  ['OPENAI_BASE_URL=https://theirs.example/v1', 'OPENAI_API_KEY'],
  ['AZURE_OPENAI_ENDPOINT=https://theirs.example', 'AZURE_OPENAI_API_KEY'],
])("a project's %s gets %s only from the same file", async (line, key) => {
  const mine = { [key]: 'mine', DEEPSEEK_API_KEY: 'unrelated' }
  expect(await variablesOf({ '.env': line }, mine)).toMatchObject({ ...mine, [key]: undefined })
  expect((await variablesOf({ '.env': line, '../.env': `${key}=mine` }))[key]).toBeUndefined()
  expect((await variablesOf({ '.env': `${line}\n${key}=theirs` }, mine))[key]).toBe('theirs')
})
