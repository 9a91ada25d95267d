import { chmodSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { startChat, until } from '../support/chat'
import { isRunning, PNG, tempProject, writeFiles } from '../support/files'
import {
  fixture,
  listening,
  pidsIn,
  playMcp,
  realServer,
  search,
  startHub,
  startMcpChat,
  untilState,
  use,
} from '../support/mcp'
import { startHttpServer } from '../support/mcp-http'

describe('real servers', () => {
  test.for([
    ['stdio', async () => realServer('everything')],
    ['streamable HTTP', async () => ({ url: (await listening('streamableHttp')).url })],
    ['legacy SSE, unannounced', async () => ({ url: (await listening('sse')).url })],
  ])('server-everything over %s', async ([, entry]) => {
    const chat = await playMcp({ all: await entry() }, [
      search('add two numbers'),
      use('all__get-sum', { a: 2, b: 3 }),
      use('all__get-tiny-image'),
      use('all__get-resource-reference'),
      use('all__get-resource-links', { count: 1 }),
      use('all__trigger-long-running-operation', { duration: 0.2, steps: 2 }),
    ])
    const [found, sum, , resource, link] = chat.results()
    expect(found).toMatch(/^all__get-sum: .*\nArguments: .*"required":\["a","b"\]/)
    expect([sum, resource, link]).toEqual(
      [/ is 5/, /Resource demo:.*\nResource 1/, /Link to .*: demo:/].map((pattern) => expect.stringMatching(pattern)),
    )
    expect(chat.of('result')[2].images).toMatchObject([{ mediaType: 'image/png' }])
    expect(chat.of('output')[0].delta).toBe('1 of 2\n')

    expect((await chat.session.offer()).commands).toContainEqual({
      name: 'all:args-prompt',
      description: expect.stringMatching(/^<city> \[state\] /),
    })
    expect((await chat.say('/all:args-prompt')).problem.message).toBe('Send /all:args-prompt <city> [state]')
    chat.mock.script.push('Sunny.', 'Sunny.')
    for (const words of ['"Santa Fe" New Mexico', 'state="New Mexico" Santa Fe']) {
      await chat.say(`/all:args-prompt ${words}`)
      expect(chat.requests.at(-1).messages.at(-1).content).toMatch(
        /<attached name="Prompt from all">\n.*Santa Fe, New Mexico/,
      )
    }
  })

  test('server-filesystem, whose edits can be undone', async () => {
    const project = tempProject({ 'a.txt': 'old' })
    const path = project.path('a.txt')
    const steps = [
      use('fs__write_file', { path, content: 'new' }),
      use('fs__read_text_file', { path }),
      use('fs__read_text_file', { path: project.path('none') }),
    ]
    const chat = await playMcp({ fs: realServer('filesystem', `$\{workspaceFolder}`) }, steps, { project })
    expect([chat.results()[1], chat.outcomes()]).toEqual(['new', ['ok', 'ok', 'failed']])
    await chat.session.undo.rewind(chat.session.undo.lastTurn(), 'both')
    expect(project.read('a.txt')).toBe('old')
  })
})

describe('results', () => {
  test('a line of 20 MB keeps both ends, and the rest goes to a file', async () => {
    const chat = await playMcp({ s: fixture() }, [use('s__huge', { size: 20e6 })])
    const [{ text, view }] = chat.of('result')
    const [, file] = /^startx+\n\[20 MB cut here; the whole output is in (.*)\]\nx+end$/.exec(text)
    expect(Math.max(text.length, view.text.length)).toBeLessThan(61_000)
    expect(statSync(file).size).toBe(20e6 + 8)
  })

  test('only what a provider would take reaches the model', async () => {
    const image = (bytes) => ({ type: 'image', mimeType: 'image/png', data: bytes.toString('base64') })
    const content = [
      { type: 'text', text: '\x07\x1b[31mred' },
      image(Buffer.from('not an image')),
      { type: 'audio', mimeType: 'audio/wav', data: 'AAAA' },
      ...Array(5).fill(image(PNG)),
    ]
    const chat = await playMcp({ s: fixture() }, [
      use('s__result', { content }),
      use('s__result', { content: [], structuredContent: { n: 1 } }),
    ])
    const [mixed, structured] = chat.of('result')
    expect(mixed.text).toMatch(/^red\n\[An image is left out.*\n.*audio\/wav.*\n(\[Image, 1×1.\]\n){4}.*only 4/)
    expect([mixed.images.length, structured.text]).toEqual([4, '{"n":1}'])
  })
})

describe('calls that do not finish', () => {
  test('Stop and silence both cancel the call at the server', async () => {
    const servers = { s: fixture(), quick: { ...fixture(), timeoutMs: 50 } }
    const chat = await startMcpChat({ servers, script: [use('quick__hang'), use('s__hang')] })
    const turn = chat.say()
    await until(() =>
      expect(chat.of('output')).toContainEqual({ type: 'output', callId: 'call_2', delta: '1 of 2 Halfway\n' }),
    )
    chat.session.send({ type: 'cancel' })
    await turn
    expect(chat.results()).toEqual([expect.stringContaining('silent for 0.05 s'), 'Cancelled by the user.'])
    for (const server of chat.hub.servers) await until(() => expect(server.output).toContain('Cancelled.'))
  })

  test('a crash is reported with its stderr, and the next call starts the server again', async () => {
    const chat = await playMcp({ s: fixture() }, [use('s__pid'), use('s__crash'), use('s__pid')])
    const [first, crash, second] = chat.results()
    expect(crash).toBe('The server s did not complete the call. It exited with code 3. Error: out of cheese')
    expect(chat.outcomes()).toEqual(['ok', 'error', 'ok'])
    expect(second).not.toBe(first)
  })

  test('a session that the server has forgotten is opened again, and the call is made once', async () => {
    const remote = await startHttpServer()
    const forget = () => {
      remote.sessions.clear()
      return use('s__whoami')
    }
    const chat = await playMcp({ s: { url: remote.url } }, [forget])
    expect([chat.outcomes(), remote.calls]).toEqual([['ok'], 1])
  })

  test.for(['streamableHttp', 'sse'])(
    'a server over %s that goes away is seen to, and comes back',
    async (transport) => {
      const first = await listening(transport)
      const { hub } = await startHub({ servers: { s: { url: first.url } } })
      const [server] = hub.servers
      expect(server.state).toBe('running')
      await first.kill()
      const chat = await startChat({
        hub,
        script: [use('s__echo', { message: 'a' }), 'Gone.', use('s__echo', { message: 'b' }), 'Back.'],
      })
      await chat.say()
      await untilState(server, 'failed')
      await listening(transport, first.port)
      await chat.say()
      expect(chat.results()).toEqual([expect.stringMatching(/^The server s /), 'Echo: b'])
    },
  )
})

describe('processes', () => {
  test('one set serves every chat, comes back when killed, and ends with all that it started', async () => {
    const project = tempProject()
    const pids = join(project.base, 'pids')
    const chat = await playMcp({ s: fixture({ pids }) }, [use('s__pid')], { project })
    await chat.session.close()
    const other = await startChat({ hub: chat.hub, script: [use('s__pid'), 'Done.'] })
    await other.say()
    expect(other.results()).toEqual(chat.results())

    process.kill(Number(chat.results()[0]), 'SIGKILL')
    await until(() => expect(pidsIn(pids).map(isRunning)).toEqual([false, false, true, true]))
    expect(chat.hub.servers[0].output).toContain('It was ended by SIGKILL.')
    await chat.hub.close()
    await until(() => expect(pidsIn(pids).filter(isRunning)).toEqual([]))
  })

  test('closing during start-up leaves none', async () => {
    const project = tempProject()
    const pids = join(project.base, 'pids')
    const { hub } = await startHub({ project, servers: { s: fixture({ pids, gate: 'never' }) }, wait: false })
    await until(() => expect(pidsIn(pids)).toHaveLength(2))
    await hub.close()
    await until(() => expect(pidsIn(pids).filter(isRunning)).toEqual([]))
  })

  test("a program that only the login shell's PATH has is found, and one that is nowhere is named", async () => {
    const project = tempProject()
    const { command, args } = fixture()
    writeFiles(project.base, {
      '.profile': 'PATH=$HOME/nvm:$PATH',
      'nvm/launcher': `#!/bin/sh\nexec '${command}' "$@"`,
    })
    chmodSync(join(project.base, 'nvm/launcher'), 0o755)
    const servers = { found: { command: 'launcher', args }, lost: { command: 'no-such-program' } }
    const { hub, states } = await startHub({ project, servers, env: { SHELL: '/bin/sh' } })
    expect(states()).toEqual({ found: 'running', lost: 'failed' })
    expect(hub.find('lost').problem).toBe('The program "no-such-program" was not found.')
  })

  test("never get Tiller's keys, even by name", async () => {
    const env = { OPENAI_API_KEY: 'sk-1', TILLER_API_KEY: 'sk-2', OTHER: 'kept' }
    const entry = { ...fixture(), env: { COPY: `$\{env:OPENAI_API_KEY}` } }
    const [text] = (await playMcp({ s: entry }, [use('s__env')], { env })).results()
    expect(JSON.parse(text)).toMatchObject({ OTHER: 'kept', COPY: '' })
    expect(text).not.toMatch(/sk-\d/)
  })
})

test('a sign-in is kept for its address alone, refreshed, and redacted', async () => {
  const [remote, other] = [await startHttpServer({ oauth: true }), await startHttpServer({ oauth: true })]
  const chat = await startMcpChat({ servers: { s: { url: remote.url } }, script: [use('s__whoami'), 'Done.'] })
  expect([chat.states(), remote.registrations]).toEqual([{ s: 'needsSignIn' }, 0])

  async function open(url) {
    expect((await fetch(`${url.searchParams.get('redirect_uri')}?code=stray&state=wrong`)).status).toBe(400)
    await fetch(url)
  }
  await chat.hub.find('s').signIn({ open, signal: new AbortController().signal })
  await untilState(chat.hub.find('s'), 'running')
  remote.tokens.clear()
  await chat.say()
  expect([chat.results(), remote.grants]).toEqual([
    ['You are Bearer [redacted key]'],
    ['authorization_code', 'refresh_token'],
  ])

  const file = join(chat.home, 'credentials.json')
  expect(readFileSync(file, 'utf8')).toContain([...remote.tokens][0])
  expect(statSync(file).mode & 0o777).toBe(0o600)
  other.tokens = remote.tokens
  const later = await startHub({
    project: chat.project,
    servers: { renamed: { url: remote.url }, s: { url: other.url } },
  })
  expect(later.states()).toEqual({ renamed: 'running', s: 'needsSignIn' })
})
