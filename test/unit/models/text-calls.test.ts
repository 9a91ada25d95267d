import fc from 'fast-check'
import { expect, test } from 'vitest'
import { setup } from './harness'

const ARGS = { file_path: '12', limit: 5 }
const JSON_CALL = JSON.stringify({ name: 'read_file', arguments: ARGS })
const CALLS = [
  ['bare JSON', JSON_CALL],
  ['JSON with parameters', JSON.stringify({ name: 'read_file', parameters: ARGS })],
  ['tagged JSON', `<tool_call>\n${JSON_CALL}\n</tool_call>\n`],
  ['a tagged list', `<tool_call>[${JSON_CALL}]</tool_call>`],
  [
    'function tags',
    '<tool_call>\n<function=read_file>\n<parameter=file_path>\n12\n</parameter>\n<parameter=limit>\n5\n</parameter>\n</function>\n</tool_call>',
  ],
  [
    'invoke tags',
    '<function_calls><invoke name="read_file"><parameter name="file_path">12</parameter><parameter name="limit">5</parameter></invoke></function_calls>',
  ],
  ['tags named after the tool', '<read_file>\n<file_path>12</file_path>\n<limit>5</limit>\n</read_file>'],
]

test.each(CALLS)('recovers a call written as %s', async (_name, text) => {
  const { ask } = await setup([text])
  expect(await ask()).toMatchObject({ text: '', calls: [{ name: 'read_file', arguments: JSON.stringify(ARGS) }] })
})

test('recovers several calls, after reasoning', async () => {
  const { ask } = await setup([`<think>Both.</think>${`<tool_call>${JSON_CALL}</tool_call>\n`.repeat(2)}`])
  expect((await ask()).calls).toHaveLength(2)
})

test.each([
  ['names a tool that is not on offer', '{"name":"deploy","arguments":{}}'],
  ['has one call to such a tool among others', `[${JSON_CALL},{"name":"deploy","arguments":{}}]`],
  ["is a tool's definition", '{"name":"bash","description":"Runs.","parameters":{}}'],
  ['has no arguments', '{"name":"bash","version":"5"}'],
  ['has broken JSON', '<tool_call>{"name":"bash","arguments":{</tool_call>'],
  ['has loose text inside its tags', '<bash>rm -r build</bash>'],
  ['is inline code', `\`${JSON_CALL}\``],
  ['is an empty list', '[]'],
])('leaves alone a text that %s', async (_name, text) => {
  const { ask, seen } = await setup([text])
  expect(await ask()).toMatchObject({ text, calls: [] })
  expect(seen('warning')).toEqual([])
})

test.each([
  ['in a code fence', `\`\`\`json\n${JSON_CALL}\n\`\`\``],
  ['after a sentence', `I will read it.\n<tool_call>${JSON_CALL}</tool_call>`],
])('explains, and does not run, a call %s', async (_name, text) => {
  const { ask, seen } = await setup([text])
  expect(await ask()).toMatchObject({ text, calls: [] })
  expect(seen('warning')).toMatchObject([{ text: expect.stringContaining('as text, so it was not run') }])
})

test('recovers nothing from a reply that was cut short, or that has real calls', async () => {
  const { ask } = await setup([
    { text: JSON_CALL, finish: 'length' },
    { text: JSON_CALL, calls: [{ name: 'bash', args: {} }] },
  ])
  expect((await ask()).calls).toEqual([])
  expect((await ask()).calls).toMatchObject([{ name: 'bash' }])
})

test('a call with any words before or after it is never run', async () => {
  const { ask, script } = await setup()
  const words = fc.string().filter((text) => text.trim() !== '')
  const property = fc.asyncProperty(fc.constantFrom(...CALLS), words, fc.boolean(), async ([, call], prose, before) => {
    script.push(before ? `${prose}\n${call}` : `${call}\n${prose}`)
    expect((await ask()).calls).toEqual([])
  })
  await fc.assert(property, { seed: 1, numRuns: 200 })
})
