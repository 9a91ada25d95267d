import { once } from 'node:events'
import { copyFileSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { get } from 'node:http'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { shareId } from '../../src/core/share-api'
import { parseOptions } from '../../src/share-server/options'
import { until } from '../support/chat'
import { tempProject } from '../support/files'
import { newToken, serveShares, transcript } from '../support/share'

test('only the owner updates or deletes a share, which is served as text under strict headers', async () => {
  const server = await serveShares()
  const [owner, other] = [newToken(), newToken()]
  const id = shareId(owner)
  await server.put(owner, { ...transcript('<script>1</script>'), html: '<b>extra</b>' })
  for (const token of [other, id, ''])
    for (const method of ['PUT', 'DELETE'])
      expect((await server.send(method, token, { id, body: transcript('Theirs') })).status).toBe(403)

  const response = await server.view(owner)
  expect(Object.fromEntries(response.headers)).toMatchObject({
    'content-security-policy': expect.stringMatching(
      /^default-src 'none'; style-src 'sha256-.*frame-ancestors 'none'$/,
    ),
    'x-robots-tag': 'noindex, nofollow',
    'referrer-policy': 'no-referrer',
  })
  const page = await response.text()
  expect(page).toContain('&lt;script&gt;1')
  expect(page).not.toMatch(/<script|extra|Theirs/)
  expect(statSync(join(server.folder, `${id}.json`)).mode & 0o777).toBe(0o600)

  await server.put(owner, transcript('Second'))
  expect(await (await server.view(owner)).text()).toContain('Second')
  await server.send('DELETE', owner)
  expect([(await server.view(owner)).status, server.files()]).toEqual([404, []])
})

test('what is not a transcript, comes from a web page or names another host is refused', async () => {
  const server = await serveShares()
  const token = newToken()
  const tooDeep = transcript('', [{ type: 'reply', depth: 99, text: '' }])
  const allWrong = transcript('', Array(90_000).fill({ type: 'step' }))
  for (const body of ['<html>', '', 'null', { ...transcript(), version: 2 }, tooDeep, allWrong])
    expect((await server.put(token, body)).status).toBe(400)
  expect((await server.put(token, transcript(), { 'content-type': 'text/html' })).status).toBe(415)
  expect((await server.put(token, transcript(), { origin: 'https://example.com' })).status).toBe(403)
  expect((await server.send('POST', token, { body: transcript() })).status).toBe(405)
  const [rebound] = await once(get(server.url, { headers: { host: 'example.com' } }), 'response')
  expect(rebound.resume().statusCode).toBe(421)
  expect(server.files()).toEqual([])
})

test('a share and the store have limits, and a refusal keeps what was there', async () => {
  const server = await serveShares(['--max-share-mb', '0.02', '--max-store-mb', '0.03'])
  const tokens = [newToken(), newToken(), newToken()]
  const large = transcript('word '.repeat(2800))
  const statuses = await Promise.all(tokens.map(async (token) => (await server.put(token, large)).status))
  expect(statuses.toSorted()).toEqual([200, 200, 507])

  const kept = tokens[statuses.indexOf(200)]
  const refused = await server.put(kept, transcript('x'.repeat(3e6)))
  expect([refused.status, await refused.json()]).toEqual([
    413,
    { error: 'The chat is 3.01 MB, and the limit is 20 KB.' },
  ])
  expect(await (await server.view(kept)).text()).toContain('word word')
  expect((await server.put(kept, large)).status).toBe(200)
  await server.send('DELETE', kept)
  expect((await server.put(tokens[statuses.indexOf(507)], large)).status).toBe(200)
})

test('a start serves version 1, and clears away only what has expired or was half written', async () => {
  const folder = tempProject({ 'notes.txt': 'Mine' }).root
  const [fresh, old] = [newToken(), newToken()]
  const fileOf = (token) => join(folder, `${shareId(token)}.json`)
  for (const token of [fresh, old]) copyFileSync('test/fixtures/share-v1/server.json', fileOf(token))
  utimesSync(fileOf(old), 1, 1)
  writeFileSync(`${fileOf(fresh)}.123`, '{')

  const server = await serveShares([], folder)
  expect(server.files()).toEqual([`${shareId(fresh)}.json`, 'notes.txt'])
  const page = await (await server.view(fresh)).text()
  expect(page).toMatch(/<details>.*Delegated.*<details>.*\+round\(sum\).*<\/details>\s*<\/details>.*<strong>rounds/s)
  expect(page).not.toContain('ada@')
})

test('a running server sweeps what expires', async () => {
  const server = await serveShares(['--days', '0.000001'])
  const token = newToken()
  expect((await server.put(token)).status).toBe(200)
  await until(() => expect(server.files()).toEqual([]))
  expect((await server.view(token)).status).toBe(404)
})

test.each([
  ['--host 0.0.0.0 --url https://share.example.com', '--open-publishing'],
  ['--url https://share.example.com', '--open-publishing'],
  ['--host :: --issuer https://sso.example.com --client-id web', '--open-publishing'],
  ['--host 0.0.0.0 --open-publishing', '--url'],
  ['--domain example.com', 'need --issuer'],
  ['--issuer https://sso.example.com', 'restricts nothing'],
  ['--issuer https://sso.example.com --audience a --client-id=', 'is empty'],
  ['--issuer http://sso.example.com --audience a', 'https://'],
  ['--days never', '--days takes a number'],
])('the options %s are refused', (args, message) => {
  expect(() => parseOptions(args.split(' '), {})).toThrow(message)
})

test('it listens on loopback unless more is asked for by name', () => {
  expect(parseOptions([], {}).host).toBe('127.0.0.1')
  const open = '--host 0.0.0.0 --url https://share.example.com/ --open-publishing'.split(' ')
  expect(parseOptions(open, {})).toMatchObject({ host: '0.0.0.0', url: 'https://share.example.com' })
})
