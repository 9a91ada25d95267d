import { once } from 'node:events'
import { cpSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { startChat, until } from '../support/chat'
import { serveShares } from '../support/share'

const choose = (text) => () => ({ kind: 'choice', text })
const recordOf = ({ log }) => join(log.folder, 'share', 'credentials.json')
const linkIn = (chat) => /http:[^\s"]+\/s\/\w+/.exec(JSON.stringify(chat.view().items))?.[0]
const pageAt = async (link) => (await fetch(link)).text()

async function chatWith(settings, options = {}) {
  const chat = await startChat({
    script: ['First.', 'Second.', 'Third.'],
    settings,
    answer: choose('Share'),
    ...options,
  })
  expect((await chat.say('Hello')).outcome).toBe('done')
  return chat
}

test('/share previews, asks and publishes, again at the same link, and /unshare deletes', async () => {
  const server = await serveShares()
  let preview = ''
  function answer() {
    preview ||= `${server.files().length} ${readFileSync(join(chat.log.folder, 'share', 'preview.md'), 'utf8')}`
    return { kind: 'choice', text: 'Share' }
  }
  const chat = await chatWith({ shareUrl: `${server.url}/` }, { answer })
  await chat.say('/share')
  expect(preview).toMatch(/^0 # Hello.*First\./s)
  const link = linkIn(chat)
  await chat.say('More')
  expect(await pageAt(link)).not.toContain('Second.')
  await chat.say('/share')
  expect(await pageAt(link)).toContain('Second.')
  expect(await pageAt(link)).not.toMatch(/Shared at|preview/)

  const { token } = JSON.parse(readFileSync(recordOf(chat), 'utf8'))
  expect(statSync(recordOf(chat)).mode & 0o777).toBe(0o600)
  expect(JSON.stringify([chat.events, chat.requests])).not.toContain(token)
  const fork = chat.store.fork(chat.session.id, chat.of('user').at(-1).id)
  expect(existsSync(join(fork.folder, 'share'))).toBe(false)

  await chat.say('/unshare')
  expect([(await fetch(link)).status, server.files(), existsSync(recordOf(chat))]).toEqual([404, [], false])
})

test('nothing is published without a yes', async () => {
  const server = await serveShares()
  const declined = await chatWith({ shareUrl: server.url }, { answer: choose('Cancel') })
  await declined.say('/share')
  const alone = await chatWith({ shareUrl: server.url }, { unattended: true })
  expect((await alone.say('/share')).problem.message).toMatch(/preview\.md.*\/share --yes/)
  expect(server.files()).toEqual([])
  await alone.say('/share --yes')
  expect(await pageAt(linkIn(alone))).toContain('First.')
})

test.each([
  [{}, /tiller share-server.*shareUrl/],
  [{ share: 'disabled', shareUrl: 'http://127.0.0.1' }, /turned off/],
])('with %j, /share says why not', async (settings, message) => {
  const chat = await chatWith(settings)
  expect((await chat.say('/share --yes')).problem.message).toMatch(message)
  expect(existsSync(recordOf(chat))).toBe(false)
})

test('a failed upload or deletion loses neither the chat nor the token', async () => {
  const server = await serveShares(['--max-share-mb', '0.001'])
  const chat = await chatWith({ shareUrl: server.url })
  await chat.say('/share')
  await chat.say('Long. '.repeat(300))
  expect((await chat.say('/share')).problem.message).toContain('the limit is 1 KB')
  await server.close()
  expect((await chat.say('/unshare')).problem.message).toMatch(/could not be reached.*may still be there/)
  expect(existsSync(recordOf(chat))).toBe(true)
  expect((await chat.say('Go on')).outcome).toBe('done')
  await chat.say('/unshare --forget')
  expect(existsSync(recordOf(chat))).toBe(false)
})

test('a record of version 1 is read, and one of a later version is left alone', async () => {
  const chat = await chatWith({ shareUrl: (await serveShares()).url })
  cpSync('test/fixtures/share-v1/client.json', recordOf(chat))
  expect((await chat.say('/share')).problem.message).toMatch(
    /another server, at https:\/\/share.example.com\/s\/\w{32}/,
  )
  writeFileSync(recordOf(chat), '{"version":2}')
  expect((await chat.say('/share')).problem.message).toContain('newer Tiller')
  expect(readFileSync(recordOf(chat), 'utf8')).toBe('{"version":2}')
})

test('auto updates after each turn, says so once, and stays off after /unshare, in a fork too', async () => {
  const server = await serveShares()
  const settings = { share: 'auto', shareUrl: server.url }
  const chat = await chatWith(settings)
  await chat.say('More')
  await until(async () => expect(await pageAt(linkIn(chat))).toContain('Second.'))
  expect([chat.of('notice').length, chat.of('question').length]).toEqual([1, 0])

  await chat.say('/unshare')
  await chat.say('Private')
  await chat.session.close()
  const fork = chat.store.fork(chat.session.id, chat.of('user').at(-1).id)
  for (const resume of [chat.session.id, fork.id])
    await (await chatWith(settings, { project: chat.project, resume })).session.close()
  expect(server.files()).toEqual([])
})

test('a chat that was shared by hand is told when auto takes over', async () => {
  const { url } = await serveShares()
  const chat = await chatWith({ shareUrl: url })
  await chat.say('/share')
  const later = await chatWith({ shareUrl: url, share: 'auto' }, { project: chat.project, resume: chat.session.id })
  expect(later.of('notice')).toMatchObject([{ text: expect.stringContaining(linkIn(chat)) }])
})

test('auto does not wait for the server, and tells of a failure once', async () => {
  const held = []
  let isHolding = true
  const slow = createServer((_, response) => (isHolding ? held.push(response) : response.end('<html>')))
  await once(slow.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void slow.close().closeAllConnections())
  const chat = await chatWith({ share: 'auto', shareUrl: `http://127.0.0.1:${slow.address().port}` })
  await until(() => expect(held).toHaveLength(1))
  expect((await chat.say('More')).outcome).toBe('done')

  isHolding = false
  held[0].end('<html>')
  // A command waits for the uploads.
  await chat.say('/share nonsense')
  await chat.say('More')
  await chat.say('/context')
  expect(chat.of('notice').filter(({ level }) => level === 'warning')).toMatchObject([
    { text: expect.stringContaining('did not answer as a share server does') },
  ])
})
