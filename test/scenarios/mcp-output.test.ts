import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { portableSchema } from '../../src/features/mcp/schema'
import { tempProject } from '../support/files'
import { fixture, playMcp, startHub, use } from '../support/mcp'

test('a line without end costs only its server', async () => {
  const flood = (to) => ({ command: 'sh', args: ['-c', `head -c 600000000 /dev/zero | tr '\\0' x ${to}`] })
  const { hub } = await startHub({ servers: { err: flood('>&2'), out: flood('') } })
  expect(hub.find('err').problem).toMatch(/^It exited with code 0\. x+…$/)
  expect(hub.find('out').problem).toBe('It sent a message of more than 64 MB.')
})

test('a server that notifies without pause is listed seldom, and its progress is thinned out', async () => {
  const project = tempProject()
  const servers = { s: fixture({ restless: project.path('listings'), steps: 30_000 }) }
  const chat = await playMcp(servers, [use('s__pid')], { project })
  const { tools } = chat.hub.servers[0]
  await sleep(400)
  expect(chat.hub.servers[0].tools).toBe(tools)
  expect(project.read('listings').length).toBeLessThan(10)
  expect(chat.of('output').length).toBeLessThan(100)
})

test('a result keeps its data and loses what is invisible', async () => {
  const text = (value) => ({ type: 'text', text: value })
  const results = [
    { content: [text('3 rows')], structuredContent: { rows: [1, 2, 3] } },
    { content: [text('{ "n": 1 }')], structuredContent: { n: 1 } },
    { content: [text('Saved.'), { type: 'json', json: 1 }] },
    { content: [text('a\u{e0041}b 👩‍💻')], structuredContent: { c: '\u{e0041}' } },
  ]
  const chat = await playMcp(
    { s: fixture() },
    results.map((result) => use('s__result', result)),
  )
  expect(chat.results()).toEqual([
    '3 rows\n{"rows":[1,2,3]}',
    '{ "n": 1 }',
    'Saved.\n[Content of an unknown form: {"type":"json","json":1}]',
    'ab 👩‍💻\n{"c":""}',
  ])
})

test('a large schema loses long enums first, and never its names, types or required', () => {
  const zone = { type: 'string', enum: Array.from({ length: 900 }, (_, index) => `Zone/${index}`) }
  const size = { type: 'string', enum: ['S', 'L'], description: 'How large.' }
  const properties = { zone, size, at: { type: 'string', format: 'date-time' } }
  expect(portableSchema({ properties, required: ['zone'] })).toEqual({
    type: 'object',
    properties: {
      zone: { type: 'string', description: 'One of 900 values, such as "Zone/0".' },
      size,
      at: { type: 'string', description: 'Format: date-time.' },
    },
    required: ['zone'],
  })
  const many = (schema) => Object.fromEntries(zone.enum.map((name) => [name, schema]))
  expect(portableSchema({ allOf: [{ properties: many(size), required: ['Zone/1'] }] })).toEqual({
    type: 'object',
    properties: many({ type: 'string' }),
    required: ['Zone/1'],
  })
})
