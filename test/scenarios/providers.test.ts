import { expect, test } from 'vitest'
import { startChat } from '../support/chat'
import { MODEL } from '../support/mock-model'
import { serve } from '../unit/models/harness'
import { says, text, thinking, toolUse } from '../unit/models/messages-stream'

const READ = { file_path: 'a.txt' }

test('a chat changes provider and back, and each gets ids that it takes and only its own reasoning', async () => {
  const claude = await serve(
    [
      says([thinking('Claude thinks', 'signed'), toolUse('toolu_1', 'read_file', READ)]),
      says([text('Two')]),
      says([text('Four')]),
    ],
    { apiKey: 'claude-key' },
  )
  const chat = await startChat({
    files: { 'a.txt': 'A' },
    script: [
      { reasoning: 'Kimi thinks', calls: [{ id: 'functions.read_file:0', name: 'read_file', args: READ }] },
      'One',
      'Three',
    ],
    settings: { providers: { claude: { baseUrl: claude.baseUrl, api: 'messages', keyVariable: 'CLAUDE_KEY' } } },
    env: { CLAUDE_KEY: 'claude-key' },
  })
  for (const name of [MODEL, 'claude/opus', `custom/${MODEL}`, 'claude/opus']) {
    chat.models.choose(name)
    await chat.say('Go on')
  }

  const [toFirst, toClaude] = [chat.requests, claude.requests].map((requests) => JSON.stringify(requests.at(-1)))
  expect(toFirst.match(/\w+ thinks|signed/g)).toEqual(['Kimi thinks'])
  expect(toFirst).toContain('functions.read_file:0')
  expect(toClaude.match(/\w+ thinks|signed/g)).toEqual(['Claude thinks', 'signed'])
  const ids = [...toClaude.matchAll(/id":"(.*?)"/g)].map(([, id]) => id)
  expect(ids.join(' ')).toMatch(/^(\w+) \1 toolu_1 toolu_1$/)
  expect(claude.requests).toHaveLength(3)
})

test("the user's mode may name another provider, and a project's may not", async () => {
  const other = await serve(['From the other.'])
  const chat = await startChat({
    files: { '.tiller/modes/far.md': '---\ndescription: Far\nmodel: other/big\n---\nAnswer.\n' },
    script: ['From the same.'],
    settings: { providers: { other: { baseUrl: other.baseUrl } } },
  })
  chat.write({ '../home/modes/mine.md': chat.read('.tiller/modes/far.md') })
  await chat.session.offer()
  for (const mode of ['far', 'mine']) {
    chat.session.send({ type: 'configure', mode })
    await chat.say('Hi')
  }
  expect([chat, other].map(({ requests }) => requests.map(({ model }) => model))).toEqual([['other/big'], ['big']])
})
