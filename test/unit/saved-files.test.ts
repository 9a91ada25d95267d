import { truncateSync } from 'node:fs'
import { expect, test } from 'vitest'
import { projectRules } from '../../src/core/project-rules'
import { parse } from '../../src/features/memory/document'
import { diskWorkspace } from '../../src/node/disk-workspace'
import { loadManaged } from '../../src/node/managed'
import { readJsonc } from '../../src/node/settings-file'
import { tempProject } from '../support/files'

test.each([
  ['CR line ends', 'Café\rTabs\r'],
  ['UTF-16, as PowerShell writes', Buffer.from('\ufeffCafé\r\nTabs\r\n', 'utf16le')],
])('AGENTS.md loads with %s', async (_, content) => {
  const workspace = diskWorkspace([tempProject({ 'AGENTS.md': content }).root], undefined)
  expect(await projectRules(workspace, async () => ({ kind: 'allow' }))).toMatch(/\n\nCafé\nTabs$/)
})

test('a memory that was pasted with no-break spaces keeps its source', () => {
  expect(parse('- Cents. (2027-01-01, chat abc)\n'.replaceAll(' ', '\xa0'))).toMatchObject([
    { text: 'Cents.', source: { date: '2027-01-01', chat: 'abc' } },
  ])
})

test("a policy's version may be in quotes", async () => {
  const { home, path } = tempProject({ policy: '{ "version": "1", "owner": "IT" }' })
  expect(await loadManaged(home, path('policy'))).toMatchObject({ owner: 'IT' })
})

test('a huge settings file is refused unread', async () => {
  const { path } = tempProject({ '.mcp.json': '' })
  truncateSync(path('.mcp.json'), 3e9)
  await expect(readJsonc(path('.mcp.json'))).rejects.toThrow(/3 GB, over the limit of 5 MB/)
})
