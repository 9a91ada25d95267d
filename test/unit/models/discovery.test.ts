import { createServer } from 'node:http'
import { describe, expect, test } from 'vitest'
import { findLocalServers, listModels, verifyKey } from '../../../src/models/discovery'
import { presetFor } from '../../../src/models/presets'
import { sendJson } from '../../support/mock-model'
import { listen, serve, stoppedServer } from './harness'

const listing = (page: unknown) => serve([], { routes: { '/v1/models': page } })
const start = async (handler) => `http://127.0.0.1:${await listen(createServer(handler))}/v1`

test.each([
  ['https://api.openai.com/v1/', 'openai'],
  ['https://api.deepseek.com', 'deepseek'],
  ['http://127.0.0.1:11434/v1', 'ollama'],
  ['http://[::1]:1234/v1', 'lmstudio'],
  ['https://api.openai.com.example/v1', undefined],
  ['http://api.openai.com/v1', undefined],
  ['not a URL', undefined],
])('the preset for %s is %s', (baseUrl, id) => {
  expect(presetFor(baseUrl)?.id).toBe(id)
})

describe('listModels', () => {
  test('gives ids, with windows where there are any', async () => {
    const server = await listing({ data: [{ id: 'a', context_length: 9000 }, { id: 'b' }, null, { name: 'c' }] })
    expect(await listModels(server)).toEqual([{ id: 'a', contextWindow: 9000 }, { id: 'b' }])
  })

  test('is empty for an Ollama without models', async () => {
    expect(await listModels(await listing({ object: 'list', data: null }))).toEqual([])
  })

  test('rejects what is not a list of models', async () => {
    await expect(listModels(await listing({ hello: 'world' }))).rejects.toMatchObject({ kind: 'rejected' })
  })

  test('says that a local server is not running', async () => {
    await expect(listModels({ baseUrl: await stoppedServer() })).rejects.toThrow('is not running')
  })

  test('can be cancelled', async () => {
    const stop = new AbortController()
    const baseUrl = await start(() => stop.abort('stopped'))
    await expect(listModels({ baseUrl }, stop.signal)).rejects.toBe('stopped')
  })
})

describe('verifyKey', () => {
  test.each([
    ['the model list, like OpenAI', '/v1/models'],
    ['only the key page, like OpenRouter', '/v1/key'],
    ['only its properties, like llama.cpp', '/props'],
  ])('tells a good key from a bad one on a server that guards %s', async (_name, guarded) => {
    const baseUrl = await start(({ url, headers }, response) => {
      if (url === guarded && headers.authorization !== 'Bearer good') sendJson(response, 401, { error: 'Bad key' })
      else sendJson(response, url === guarded || url === '/v1/models' ? 200 : 404, { data: [] })
    })
    await expect(verifyKey({ baseUrl, apiKey: 'good' })).resolves.toBeUndefined()
    await expect(verifyKey({ baseUrl, apiKey: 'wrong' })).rejects.toMatchObject({ kind: 'auth' })
    await expect(verifyKey({ baseUrl })).rejects.toMatchObject({ kind: 'auth' })
  })

  test('accepts a key at a gateway that forbids every other page', async () => {
    const baseUrl = await start(({ url, headers }, response) =>
      sendJson(response, url === '/v1/models' && headers.authorization ? 200 : 403, { data: [] }),
    )
    await expect(verifyKey({ baseUrl, apiKey: 'good' })).resolves.toBeUndefined()
  })

  test('needs no key for an open server, and spends no tokens', async () => {
    const server = await serve()
    await verifyKey(server)
    expect(server.requests).toEqual([])
  })
})

test('findLocalServers finds model servers, and not stopped, silent or other ones', async () => {
  const urls = {
    stopped: await stoppedServer(),
    running: (await serve()).baseUrl,
    silent: await start(() => {}),
    website: await start((_request, response) => response.end('<html>')),
  }
  expect(await findLocalServers(Object.values(urls))).toMatchObject([{ baseUrl: urls.running }])
})
