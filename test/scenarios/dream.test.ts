import { expect, onTestFinished, test } from 'vitest'
import { call, play, startChat } from '../support/chat'
import { runCli } from '../support/cli'
import { tempProject } from '../support/files'
import { memoryOf } from '../support/memory'
import { MODEL, startMockModel } from '../support/mock-model'

const NOTHING = JSON.stringify({ add: [], remove: [] })
const adding = (...add) => JSON.stringify({ add, remove: [] })
const asked = (request) => request.messages[1].content

async function earlierChat(project, message, steps = []) {
  const chat = await startChat({ project, script: [...steps, 'Done.'] })
  await chat.say(message)
  return chat.session.id
}

test('goes from stored chats to an accepted file, checking what the model proposes', async () => {
  const project = tempProject({ 'src/cart.js': 'export function addItem() {}\n', 'notes.txt': 'FILE CONTENT' })
  const steps = [call('bash', { command: 'node --version' }), call('read_file', { file_path: 'notes.txt' })]
  const id = await earlierChat(project, 'No, always use pnpm here.', steps)
  const memory = memoryOf(project)
  memory.write(
    [
      '## Facts',
      '- Totals are in `src/old.js`. (2026-01-01, chat old)',
      '- `addItem()` is in `cart.js`. (2026-01-02, chat old)',
      '- `addItem()` is in `cart.js` (2026-01-03, chat old)',
      '- Ask about `goneSymbol`\n',
    ].join('\n'),
  )
  const before = memory.read()
  const reply = {
    add: [
      { kind: 'rule', text: 'Use pnpm.', chat: id },
      { kind: 'fact', text: 'Taxes are in src/invented.js.' },
      { kind: 'fact', text: `The token is ghp_${'a1B2'.repeat(9)}` },
    ],
    remove: [{ number: 1, why: 'the file is gone' }, { number: 2 }, { number: 3, why: 'merged' }, { number: 99 }],
  }
  const chat = await startChat({ project, script: [`Here:\n\`\`\`json\n${JSON.stringify(reply)}\n\`\`\``] })
  expect(await chat.say('/dream')).toMatchObject({ outcome: 'done' })

  const question = asked(chat.requests[0])
  expect(question).toContain('User: No, always use pnpm here.\nWorked: node --version\n')
  expect(question).toMatch(
    /^1\. Totals.*not found.*old\.js\]\n2\. Ask about.*by hand.*goneSymbol\]\n3\. `addItem.*\[Facts\]$/m,
  )
  expect(question).not.toContain('FILE CONTENT')
  expect(chat.of('report')[0].text).toMatch(/twice.*Keeps your own.*invented.*secret.*the file is gone/s)
  expect(chat.view().meter.input).toBeGreaterThan(0)
  expect(memory.read()).toBe(before)

  const another = await startChat({ project })
  await another.say('/dream')
  expect(another.view().suggestions).toEqual(chat.view().suggestions)

  // It is decided after a reload, and after the user has typed in the file.
  memory.write(`${before}- Typed meanwhile\n`)
  const later = await startChat({ project, resume: chat.session.id })
  await later.say('/accept')
  expect(memory.read().replace(/ \(20\d\d-\d\d-\d\d,/g, ' (')).toBe(
    '## Facts\n- `addItem()` is in `cart.js`. ( chat old)\n- Ask about `goneSymbol`\n- Typed meanwhile\n' +
      `\n## Rules\n- Use pnpm. ( chat ${id})\n`,
  )
  expect((await later.say('/accept')).problem.message).toBe('There is no suggestion waiting.')
  await later.say('/dream')
  expect(later.of('report')[0].text).toContain('no new chats')
  expect(later.requests).toEqual([])

  await later.session.undo.rewind(later.session.undo.lastTurn(), 'files')
  expect(memory.read()).toBe(`${before}- Typed meanwhile\n`)
})

test('a malformed reply changes nothing, and the chats are read again', async () => {
  const project = tempProject()
  await earlierChat(project, 'Use pnpm.')
  const chat = await startChat({ project, script: ['I think so.', '{"add": [{"kind": "whim"}]}', NOTHING] })
  expect((await chat.say('/dream')).problem.message).toContain("The model's reply could not be used")
  expect(chat.view().suggestions).toEqual([])
  expect(memoryOf(project).read()).toBe('')
  await chat.say('/dream')
  expect(asked(chat.requests[2])).toContain('Use pnpm.')
  expect(chat.of('report')[0].text).toBe('Read 1 chat. Memory needs no change.')
})

test('works through more than a window holds, and goes on from where it failed', async () => {
  const project = tempProject()
  const long = await startChat({ project, script: Array(40).fill('Done.') })
  for (let number = 0; number < 40; number++) await long.say(`Message ${number}. ${'Some words. '.repeat(50)}`)

  const script = [adding({ kind: 'fact', text: 'From the first part.' }), 'bad', 'bad']
  const chat = await startChat({ project, script, contextWindow: 8000 })
  expect(await chat.say('/dream')).toMatchObject({ outcome: 'failed' })
  expect((await chat.say('/dream')).problem.message).toContain('Accept or reject')
  await chat.say('/accept')
  expect(memoryOf(project).read()).toContain('From the first part.')

  script.push(...Array(10).fill(NOTHING))
  await chat.say('/dream')
  const read = [chat.requests[0], ...chat.requests.slice(3)]
  expect(read.length).toBeGreaterThan(2)
  expect(
    read.flatMap((request) =>
      asked(request)
        .match(/(?<=Message )\d+/g)
        .map(Number),
    ),
  ).toEqual([...Array(40).keys()])
  for (const { messages } of read) expect(JSON.stringify(messages).length / 3).toBeLessThan(8000)
})

test('what was rejected, rewound or saved by /remember is not brought up again', async () => {
  const first = await play({}, [])
  first.mock.script.push('Done.', adding({ kind: 'rule', text: 'Unwanted.' }))
  await first.say('/remember Saved already')
  await first.say('Rewound words')
  await first.session.undo.rewind(first.session.undo.lastTurn(), 'both')
  await first.say('/dream')
  expect(asked(first.requests.at(-1)).split('<chats>')[1]).not.toMatch(/Saved already|Rewound/)
  await first.say('/reject')
  await first.say('/dream')
  expect(first.of('report').at(-1).text).toContain('no new chats')
  expect(memoryOf(first).read()).not.toContain('Unwanted')
})

test('the command line prints the diff, and how to accept it', async () => {
  const { project, store } = await play({}, [])
  const mock = await startMockModel([adding({ kind: 'decision', text: 'Prices are whole cents.' })])
  onTestFinished(mock.close)
  const run = (...args) => runCli(project, [...args, '--base-url', mock.baseUrl, '-m', MODEL])
  const { stdout, stderr } = await run('-p', '/dream')
  expect(stdout).toContain('+- Prices are whole cents.')
  expect(store.list()[0].title).toBe('Dream')
  const [, id, command] = /tiller -r (\S+) -p "(.*?)"/.exec(stderr)
  expect((await run('-r', id, '-p', command)).code).toBe(0)
  expect(memoryOf(project).read()).toContain('## Decisions\n- Prices are whole cents.')
})
