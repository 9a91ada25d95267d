import { expect, test } from 'vitest'
import { projectRules } from '../../src/core/project-rules'
import { parse } from '../../src/features/memory/document'
import { diskWorkspace } from '../../src/node/disk-workspace'
import { documentLoader } from '../../src/node/documents'
import { loadManaged } from '../../src/node/managed'
import { readJsonc } from '../../src/node/settings-file'
import { readEnvFile } from '../../src/node/user-files'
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

test.each([
  ['CR line ends', '{\r"a": 1,\r"b" 2\r}', 'colon expected on line 3.'],
  ['a no-break space', '{\n\xa0"a": 1 }', 'on line 2, at the character U+00A0.'],
  ['curly quotes', '{ “a”: 1 }', 'on line 1, at the character U+201C.'],
])('a mistake in JSON with %s can be found', async (_, text, place) => {
  await expect(readJsonc(tempProject({ file: text }).path('file'))).rejects.toThrow(place)
})

test.each(['\n', '\r\n', '\r'])('a .env whose lines end in %j loses no variable to the line before', async (end) => {
  const lines = [
    '\ufeffA=1',
    '  # B=no',
    '\tB\t=\t2',
    'BARE',
    'C="x',
    'D=y" # Two lines',
    ' ',
    "E=it's",
    "  export F='#6' ",
  ]
  const { path } = tempProject({ '.env': lines.join(end) })
  expect(await readEnvFile(path('.env'))).toEqual({ A: '1', B: '2', C: 'x\nD=y', E: "it's", F: '#6' })
})

test.each(['\tbash:\n\t\tls: deny', '  bash:\n\tls: deny'])('a header may be indented as in %j', async (rules) => {
  const { path } = tempProject({ 'mode.md': `---\npermission:\n${rules}\n---\nLook.` })
  const { loaded } = await documentLoader(({ header }) => header)([path('mode.md')])
  expect(loaded).toEqual([{ permission: { bash: { ls: 'deny' } } }])
})
