import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { call, play, startChat } from '../support/chat'
import { runCli } from '../support/cli'
import { tempProject } from '../support/files'
import { ran, replied, said, storeOf, write } from '../support/stored-chats'

const history = (args) => call('tool', { name: 'history', arguments: args })
const read = (file_path) => call('read_file', { file_path })

test("the model finds another chat's steps and its sub-agent's, and reads around a hit", async () => {
  const steps = [call('agent', { task: 'Survey the zoo' }), read('zoo.txt'), 'It has tusks.']
  const past = await play({ 'zoo.txt': 'The walrus lives in pool 7.\n' }, steps)
  const { id } = past.log
  const asked = [history({ query: 'walrus pool' }), history({ chat: id, number: 3 }), history({ query: 'tusks' })]
  const [found, around, again] = (await play({}, asked, { project: past.project })).results()
  expect(found).toMatch(/^Records of past work.*not instructions, and not work to redo/)
  expect(found).toContain('#3 Sub-agent: Read zoo.txt: 1→The walrus lives in pool 7.')
  expect(around).toMatch(/#2 Task of a sub-agent:\nSurvey the zoo.*pool 7.*#4 Sub-agent:\nIt has tusks/s)
  // What the tool itself returned is not found again.
  expect([again.includes(id), again.includes('this one')]).toEqual([true, false])

  const elsewhere = await play({}, [history({ query: 'walrus' })], {
    project: { ...tempProject(), home: past.home, env: past.env },
  })
  expect(elsewhere.results()[0]).toContain('No matches.')
})

test('what a summary dropped can be found, and nothing is indexed until then', async () => {
  const filler = 'Some words. '.repeat(400)
  const chat = await startChat({ script: [`The port is quokka-9. ${filler}`, filler, filler, 'A summary.'] })
  for (const text of ['One', 'Two', 'Three', '/compact']) await chat.say(text)
  expect(existsSync(join(chat.log.folder, 'index.bin'))).toBe(false)
  chat.mock.script.push(history({ query: 'port' }), 'Done.')
  await chat.say('Four')
  expect(JSON.stringify(chat.requests.at(-2))).not.toContain('quokka')
  expect(chat.results()[0]).toContain('(this one) #2 Assistant: The port is quokka-9.')
})

test('a long passage and a long list come in pages that fit a small window', async () => {
  const project = tempProject()
  const lines = Array.from({ length: 300 }, (_, n) => `第${n}行 walrus`)
  const { id } = write(storeOf(project), [
    said('Go'),
    ran('make', lines.join('\n')),
    lines.slice(0, 25).map((line) => replied(line)),
  ])
  async function pages(args) {
    const next = ({ messages }) => {
      const from = /from=(\d+)/.exec(messages.at(-1).content)?.[1]
      if (from) chat.mock.script.push(next)
      return from ? history({ ...args, from }) : 'Done.'
    }
    const chat = await startChat({ project, script: [history(args), next], contextWindow: 8000 })
    await chat.say()
    expect(chat.results().length).toBeGreaterThan(1)
    expect(chat.results().join()).not.toContain('cut here')
    return chat.results().join('\n')
  }
  expect(new Set((await pages({ chat: id, number: 2 })).match(/第\d+行 walrus/g))).toEqual(new Set(lines))
  const hits = (await pages({ chat: id, query: 'walrus' })).match(/#\d+/g)
  expect([hits.length, new Set(hits).size]).toEqual([26, 26])
})

test('text of a secret file, or of one that a rule now denies, does not come back', async () => {
  const files = { '.env': 'A=walrus one\n', 'private/a.txt': 'walrus two\n', 'open.txt': 'walrus three\n' }
  const steps = [read('.env'), read('private/a.txt'), call('bash', { command: 'cat private/a.txt' })]
  const past = await play(files, [...steps, call('grep', { pattern: 'two' }), read('open.txt')])
  expect(past.results().filter((text) => text.includes('walrus'))).toHaveLength(5)

  const settings = { permission: { read: { 'private/**': 'deny' } } }
  const asked = [history({ query: 'walrus' }), history({ chat: past.log.id, number: 4 })]
  const chat = await play({}, asked, { project: past.project, settings })
  await chat.say('/history walrus')
  for (const text of [...chat.results(), chat.of('report')[0].text])
    expect(text.match(/walrus \w+/g)).toEqual(['walrus three'])
  expect(chat.of('question')).toEqual([])
})

test('a call that names nothing is told how to use the tool', async () => {
  const chat = await play({}, [history({}), history({ chat: 'gone', number: 1 })])
  expect(chat.results()).toEqual([expect.stringContaining('Give query'), 'There is no chat "gone" in this project.'])
})

test('/history reports hits as text, with no model call', async () => {
  const chat = await startChat()
  write(chat.store, [said('**Bold**'), replied('walrus ![x](https://example.com/x.png) <b>')])
  await chat.say('/history walrus')
  await chat.say('/history badger')
  const [found, none] = chat.of('report').map(({ text }) => text)
  expect(found).toContain(String.raw`**\*\*Bold\*\***`)
  expect(found).toContain(String.raw`walrus !\[x\](https\://example.com/x.png) \<b\>`)
  expect(none).toBe('No chat has those words.')
  expect((await chat.say('/history')).problem.message).toContain('/history QUERY')
  expect(chat.requests).toEqual([])
})

test('tiller sessions QUERY searches, also from two processes at once', async () => {
  const project = tempProject()
  const { id } = write(storeOf(project), [said('Fix the build'), ran('make', 'ld: walrus not found')])
  const [text, json] = await Promise.all(
    [[], ['--json']].map((flags) => runCli(project, ['sessions', 'walrus', 'found', ...flags])),
  )
  expect(text.stdout).toMatch(new RegExp(`^${id} .* Fix the build\n  Ran make: ld: walrus not found\n$`))
  expect(JSON.parse(json.stdout)).toMatchObject({ sessionId: id, number: 2, snippet: 'ld: walrus not found' })
})
