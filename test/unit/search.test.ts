import { describe, expect, test } from 'vitest'
import { createRanker } from '../../src/core/search'

async function searcher(items: Record<string, string>) {
  const ranker = await createRanker(Object.entries(items), ([name, text]) => ({ name, text }))
  return (query: string, limit?: number) => ranker.search(query, limit).map(({ item }) => item[0])
}

describe('terms', () => {
  test.each([
    ['read_text-file.now', ['read', 'text', 'file', 'now']],
    ['getHTTPPort', ['gethttpport', 'get', 'http', 'port']],
    ['URLs', ['url']],
    ['the tests are running', ['test', 'run']],
    ['C++ or C#', ['c++', 'c#']],
    ['ＰＤＦ文件夹', ['pdf', '文件', '件夹']],
    ['バグをなおして', ['バグ', 'グを']],
    ['검색을', ['검색', '색을']],
    ['f'.repeat(65), []],
  ])('%s', async (text, expected) => {
    const ranker = await createRanker([], () => ({ name: '', text: '' }))
    expect(ranker.terms(text)).toEqual(expected)
  })
})

describe('search', () => {
  const TOOLS = {
    listIssues: 'Lists the open issues on GitHub',
    send_mail: 'Sends a message about an issue',
    weather: '查询城市的天气预报',
  }

  test.each([
    ['listing an issue', ['listIssues', 'send_mail']],
    ['github', ['listIssues']],
    ['sendMail', ['send_mail']],
    ['明天的天气怎么样', ['weather']],
    ['about the', []],
    ['constructor __proto__', []],
    ['', []],
  ])('finds "%s"', async (query, expected) => {
    expect((await searcher(TOOLS))(query)).toEqual(expected)
  })

  test('puts an exact name first, once, and within the limit', async () => {
    const search = await searcher({ file_read: 'Read a file, reading files', read_file: 'Gets text', file: 'A file' })
    expect(search(' READ_FILE ')).toEqual(['read_file', 'file_read', 'file'])
    expect(search('read_file', 1)).toEqual(['read_file'])
  })

  test('lets case tell two names apart', async () => {
    const search = await searcher({ fetch: 'Fetch a page', Fetch: 'Other' })
    expect(search('Fetch')).toEqual(['Fetch', 'fetch'])
  })

  test('finds a name that is a stop word', async () => {
    expect((await searcher({ about: 'Shows the version' }))('about')).toEqual(['about'])
  })

  test('reads both ends of a long query, and not its middle', async () => {
    const log = 'at frame 12\n'.repeat(5000)
    expect((await searcher(TOOLS))(`github\n${log}weather\n${log}mail`).sort()).toEqual(['listIssues', 'send_mail'])
  })
})
