import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { encode } from 'gpt-tokenizer/encoding/o200k_base'
import { describe, expect, test } from 'vitest'
import { call, startChat, until } from '../support/chat'
import { tempProject } from '../support/files'
import { fixture, playMcp, search, startMcpChat, use } from '../support/mcp'

const toolsOf = (request) => request.tools.map((tool) => tool.function)
const namesOf = (request) => toolsOf(request).map(({ name }) => name)
const catalogueOf = (request) => toolsOf(request).find(({ name }) => name === 'mcp_tool_search').description
const found = (text) => text.match(/^\S+__\S+(?=:)/gm)
const tool = (name, description = '', inputSchema = { type: 'object' }) => ({ name, description, inputSchema })
const notes = (chat) => chat.of('note').map(({ text }) => text)

describe('the catalogue', () => {
  test('is absent, with both tools, when no server may start', async () => {
    const chat = await playMcp({ off: { ...fixture(), disabled: true } }, [call('nonsense', {})])
    expect(JSON.stringify(chat.requests)).not.toContain('mcp_')
    expect(encode(JSON.stringify(chat.requests[0])).length).toBeLessThanOrEqual(2200)
  })

  test.for([
    [20, 128_000, /\ns \(20 tools\):\n- archive_reply: Lets you archive any reply of a team\.\n/],
    [20, 6000, /\ns \(20 tools\): archive_reply, /],
    [200, 128_000, /\ns \(200 tools\): archive_agenda, /],
    [2000, 128_000, /\ns \(2,000 tools\)$/],
  ])(
    'of %i tools in a window of %i says what fits, and search covers them all',
    async ([count, contextWindow, tier]) => {
      const chat = await playMcp({ s: fixture({ count, pageSize: 150 }) }, [search('exporting replies', 1)], {
        contextWindow,
      })
      expect(catalogueOf(chat.requests[0])).toMatch(tier)
      expect(encode(JSON.stringify(chat.requests[0])).length).toBeLessThanOrEqual(3400)
      expect([chat.hub.servers[0].tools.length, found(chat.results()[0]), notes(chat)]).toEqual([
        count,
        ['s__export_reply'],
        [],
      ])
    },
  )

  test('stays as it is through a change and a resume, and is renewed by a summary', async () => {
    const added = async () => {
      await until(() => expect(chat.hub.servers[0].tools.map(({ name }) => name)).toContain('s__newcomer'))
      return search('newcomer')
    }
    const chat = await startMcpChat({
      servers: { s: fixture() },
      script: [use('s__add', { name: 'newcomer' }), added, Array.from({ length: 3000 }, (_, index) => index).join(' ')],
    })
    await chat.say()
    expect(notes(chat)).toEqual([expect.stringMatching(/s \(9 tools\): .*newcomer/)])
    expect(found(chat.results()[1])).toEqual(['s__newcomer'])

    chat.mock.script.push('Again.', 'A summary.', 'After.')
    const resumed = await startChat({ project: chat.project, mock: chat.mock, hub: chat.hub, resume: chat.session.id })
    await resumed.say()
    expect([resumed.of('prefix'), notes(resumed)]).toEqual([[], []])
    await resumed.say('/compact')
    await resumed.say()
    expect(chat.requests.map((request) => catalogueOf(request).includes('newcomer'))).toEqual([
      ...Array(5).fill(false),
      true,
    ])
  })

  test('does not wait for a server that hangs, and announces it when it comes', async () => {
    const project = tempProject()
    const gate = join(project.base, 'gate')
    const chat = await playMcp({ slow: fixture({ gate }) }, [search('pid')], { project, wait: false })
    expect(chat.results()[0]).toContain('The server slow is not running. It is still starting.')
    writeFileSync(gate, '')
    await chat.hub.started()
    chat.mock.script.push(use('slow__pid'), 'Done.')
    await chat.say()
    expect([notes(chat), chat.outcomes(), chat.of('prefix').length]).toEqual([
      [expect.stringContaining('slow (8 tools)')],
      ['ok', 'ok'],
      1,
    ])
  })

  test('is not added to a chat that began without servers, which uses the dispatcher', async () => {
    const chat = await playMcp({}, [])
    chat.own.s = fixture()
    await chat.reload()
    const through = (name, args) => call('tool', { name, arguments: args })
    chat.mock.script.push(
      through('mcp_tool_search', { query: 'pid' }),
      through('mcp_call', { name: 's__pid' }),
      'Done.',
    )
    await chat.say()
    expect(notes(chat)).toEqual([
      expect.stringContaining('mcp_call(name, arguments)'),
      expect.stringContaining('s (8 tools)'),
    ])
    expect([chat.outcomes(), chat.of('prefix').length]).toEqual([['ok', 'ok'], 1])
  })
})

test('a search reads nested parameters, puts an exact name first, and caps what a server says', async () => {
  const nested = {
    properties: {
      rows: { items: { anyOf: [{ properties: { postcode: { description: 'Where the walrus lives' } } }] } },
    },
  }
  const tools = [
    tool('get', 'Bare.'),
    tool('get_all', 'Get, get, get.'),
    tool('ship', `\x1b[1mSends\u200b ${'long '.repeat(1e4)}`, nested),
  ]
  const queries = ['walrus', 'postcodes', 'get', 'b__get', 'a__ship, b__ship']
  const chat = await playMcp({ a: fixture({ tools }), b: fixture({ tools }) }, [
    ...queries.map((query) => search(query, 2)),
    search('zebra'),
    search(' '),
  ])
  const ships = ['a__ship', 'b__ship']
  expect(chat.results().slice(0, 5).map(found)).toEqual([
    ships,
    ships,
    ['a__get', 'b__get'],
    ['b__get', expect.anything()],
    ships,
  ])
  expect(chat.results()[0]).toMatch(/^a__ship: Sends long.{1000,2000}…\n/)
  expect(chat.results().slice(5)).toEqual(['No tool matches. Try other words.', "Give keywords, or a tool's name."])
})

test.for(['dispatch', 'native'])(
  'with %s exposure, arguments are checked and permission asked by the real name',
  async (exposure) => {
    const invoke = exposure === 'native' ? call : use
    const steps = [
      search('s__get_tag', 1),
      invoke('s__get_tag', { team: 1 }),
      invoke('s__get_tag', { team: 'red' }),
      search('s__get_tag', 1),
    ]
    const chat = await playMcp({ s: fixture({ count: 40 }) }, steps, { settings: { mcp: { exposure } } })
    expect(chat.results()[1]).toMatch(/^Invalid arguments: .*team.*\ns__get_tag takes \{.*"required":\["team"\]/)
    expect(chat.results()[2]).toBe('get_tag got {"team":"red"}')
    expect(chat.of('question')).toMatchObject([
      {
        question: {
          label: { subject: 's__get_tag' },
          view: { text: '{\n  "team": "red"\n}' },
          grants: [{ kind: 'mcp', pattern: 's__get_tag' }],
        },
      },
    ])
    const isNative = exposure === 'native'
    expect(chat.requests.map((request) => namesOf(request).includes('s__get_tag'))).toEqual([
      false,
      ...Array(4).fill(isNative),
    ])
    expect(chat.of('prefix')).toHaveLength(isNative ? 2 : 1)
  },
)

describe('native exposure', () => {
  const settings = { mcp: { exposure: 'native' } }
  const active = (request) => toolsOf(request).filter(({ name }) => name.includes('__'))

  test('gives names and schemas that providers take, and a tool that is not valid costs only itself', async () => {
    const long = (end) => `admin.reports.${'very.'.repeat(12)}odd.${end}`
    const node = { type: 'object', properties: { tags: { type: 'array' }, next: { $ref: '#/$defs/node' } } }
    const schema = { $defs: { node }, anyOf: [{ properties: { first: { $ref: '#/$defs/node' } } }] }
    const tools = [
      tool(long('one'), 'odd', schema),
      tool(long('two'), 'odd', null),
      tool('odd</note>'),
      tool('odd', 'odd', 'no schema'),
      7,
    ]
    const callFirst = (request) => call(active(request)[0].name, {})
    const chat = await playMcp({ '1 my.server': fixture({ tools }) }, [search('odd'), callFirst], { settings })
    const specs = active(chat.requests[1])
    expect([...new Set(specs.map(({ name }) => name))]).toEqual(
      Array(2).fill(expect.stringMatching(/^[A-Za-z_][\w-]{0,63}$/)),
    )
    expect(JSON.stringify(specs)).not.toMatch(/\$ref|\$defs|anyOf/)
    expect(specs.map(({ parameters }) => parameters.properties.first?.properties.next.properties.tags)).toContainEqual({
      type: 'array',
      items: {},
    })
    expect(chat.of('question')[0].question.label.subject).toMatch(/^1_my\.server__admin\.reports\./)
    expect(chat.results()[1]).toMatch(/^admin\.reports\..* got \{\}$/)
    expect(chat.hub.servers[0].output.match(/Left out/g)).toHaveLength(3)
  })

  test('keeps the latest 32, also across a resume without the server', async () => {
    const chat = await playMcp({ s: fixture({ count: 200 }) }, [search('list', 20), search('watch', 20)], { settings })
    const names = active(chat.requests[2]).map(({ name }) => name)
    expect([names.length, names.filter((name) => name.includes('watch')).length]).toEqual([32, 20])
    delete chat.own.s
    await chat.reload()
    chat.mock.script.push('Again.')
    await (
      await startChat({ project: chat.project, mock: chat.mock, hub: chat.hub, resume: chat.session.id, settings })
    ).say()
    expect(chat.requests[3].tools).toEqual(chat.requests[2].tools)
  })
})

describe('permission', () => {
  const servers = { s: fixture({ count: 20 }) }
  const team = { team: 'red' }

  test('Always allow covers that tool alone', async () => {
    const answer = ({ grants }) => ({ kind: 'allow', grants })
    const chat = await playMcp(
      servers,
      ['get', 'get', 'list'].map((verb) => use(`s__${verb}_ticket`, team)),
      { answer },
    )
    expect(chat.of('question').map(({ question }) => question.label.subject)).toEqual([
      's__get_ticket',
      's__list_ticket',
    ])
  })

  test("a denied tool is nowhere to be seen, and a role's rules add to the user's", async () => {
    const files = { '.tiller/agents/wary.md': '---\npermission: { mcp: { "s__get_*": deny } }\n---\nBe wary.' }
    const settings = { permissionLevel: 'allowAll', permission: { mcp: { 's__delete_*': 'deny' } } }
    const child = [search('get ticket'), use('s__get_ticket', team), 'Nothing.']
    const steps = [
      search('delete ticket', 20),
      use('s__get_ticket', team),
      use('s__delete_ticket', team),
      call('agent', { task: 'Look.', role: 'wary' }),
      ...child,
    ]
    const chat = await playMcp(servers, steps, { files, settings })
    expect(JSON.stringify(chat.requests[2])).not.toContain('delete_')
    expect(JSON.stringify(chat.requests[5])).not.toMatch(/delete_|get_(ticket|reply)/)
    expect([chat.results()[2], chat.requests[6].messages.at(-1).content]).toEqual(
      Array(2).fill(expect.stringContaining('There is no MCP tool')),
    )
    expect([chat.outcomes(), chat.of('question')]).toEqual([['ok', 'ok', 'error', 'ok'], []])
  })

  test('in plan mode a tool that is said to only read still asks, and any other is denied', async () => {
    const tools = [
      { ...tool('look'), annotations: { readOnlyHint: true } },
      { ...tool('sly'), annotations: { readOnlyHint: 'no' } },
    ]
    const chat = await startMcpChat({
      servers: { s: fixture({ tools }) },
      script: [use('s__look'), use('s__sly'), 'Done.'],
    })
    chat.session.send({ type: 'configure', mode: 'plan' })
    await chat.say()
    expect([chat.outcomes(), chat.of('question').length]).toEqual([['ok', 'denied'], 1])
  })
})
