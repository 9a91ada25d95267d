// Nothing here connects to anything: addresses go only to the classifier and the policy.
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { judgeWeb } from '../../src/core/policy/web'
import { rulesOf } from '../../src/core/settings'
import { apparentReach, isPublic, parseUrl } from '../../src/features/web/address'

const reachOf = (host) => apparentReach(parseUrl(`http://${host}/`))

test('an address that is not public is known however it is spelt', async () => {
  const hosts =
    `127.0.0.1 127.1 2130706433 0x7f.1 0177.0.0.1 １２７.０.０.１ 127.0.0.1. %31%32%37.0.0.1 0 0.0.0.0 10.1.2.3
    172.16.0.1 172.31.255.255 192.168.0.1 169.254.1.1 100.64.0.1 198.18.0.1 192.0.0.8 224.0.0.1 255.255.255.255 [::] [::1]
    [::ffff:10.0.0.1] [0:0:0:0:0:ffff:7f00:1] [::127.0.0.1] [64:ff9b::10.0.0.1] [64:ff9b:1::1] [2002:7f00:1::] [2001::1]
    [fe80::1] [fec0::1] [fd00::1] [ff02::1] [2001:db8::1] localhost LOCALHOST. app.localhost:3000`.split(/\s+/)
  for (const host of hosts) expect([host, await reachOf(host)]).toEqual([host, 'private'])
  for (const host of ['8.8.8.8', '172.32.0.1', '[2606:4700::1]', '[64:ff9b::808:808]', 'localhost.example.com'])
    expect([host, await reachOf(host)]).toEqual([host, 'public'])
  for (const address of ['fe80::1%eth0', '168.63.129.16', '::ffff:168.63.129.16', '64:ff9b::168.63.129.16'])
    expect([address, await isPublic(address)]).toEqual([address, false])
})

test('every spelling of an IPv4 address is judged as the address is', async () => {
  const alike = fc.asyncProperty(fc.ipV4(), async (ip) => {
    const number = ip.split('.').reduce((sum, part) => sum * 256 + Number(part), 0)
    const spellings = [number, `0x${number.toString(16)}`, `[::ffff:${ip}]`, `[64:ff9b::${ip}]`]
    for (const host of spellings) expect(await reachOf(host)).toBe(await reachOf(ip))
  })
  await fc.assert(alike, { seed: 1 })
})

test('only http and https are taken, and never with credentials', () => {
  for (const url of ['file:///notes.txt', 'ftp://example.com', 'example.com', ''])
    expect(() => parseUrl(url)).toThrow('not an http:// or https:// address')
  expect(() => parseUrl('https://me:secret@example.com')).toThrow('user name or password')
  expect(parseUrl('HTTPS://Example.COM.:443/a#b').href).toBe('https://example.com/a')
})

test.each([
  ['ask', 'example.com', 'public', {}],
  ['allow', 'example.com', 'public', { level: 'allowAll' }],
  ['allow', 'docs.example.com:8443', 'public', { web: { '*.Example.com': 'allow' } }],
  ['ask', 'docs.example.com.test', 'public', { web: { '*.example.com': 'allow' } }],
  ['deny', 'example.com:81', 'public', { level: 'allowAll', web: { 'example.com': 'deny' }, grant: '*' }],
  ['deny', 'xn--bcher-kva.test', 'public', { web: { 'bücher.test': 'deny' } }],
  ['ask', 'example.com', 'public', { level: 'allowAll', web: 'allow', restricted: true }],
  ['ask', 'localhost:3000', 'private', { level: 'allowAll', web: 'allow', grant: 'local*' }],
  ['ask', 'wiki.corp', 'unknown', { level: 'allowAll', web: { '*': 'deny', '*.corp': 'allow' } }],
  ['allow', 'localhost:3000', 'private', { web: { localhost: 'allow', '*': 'allow' } }],
  ['allow', '[::1]:3000', 'private', { grant: '[::1]:3000' }],
  ['ask', 'localhost:3001', 'private', { grant: 'localhost:3000' }],
  ['allow', 'localhost:8888', 'chosen', {}],
  ['ask', 'localhost:8888', 'chosen', { web: 'ask' }],
  ['deny', 'localhost:8888', 'chosen', { web: 'deny' }],
])('%s %s, which is %s, under %j', (kind, host, reach, { level = 'standard', web, grant, restricted = false }) => {
  const grants = grant ? [{ kind: 'web', pattern: grant }] : []
  const permissions = { level, rules: rulesOf({ permission: { web } }), limits: [], grants }
  expect(judgeWeb(permissions, { host, reach }, restricted).kind).toBe(kind)
})
