import { readFileSync } from 'node:fs'
import { marked } from 'marked'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { ensureSearx } from '../../scripts/programs.mjs'
import { transcript } from '../support/team'
import { redirect, serve, startSearx, startSite } from '../support/web'
import { workflowChat } from '../support/workflow'

// While the file loads, no test's time limit is running.
const program = ensureSearx()

const MOON = 'The moon raises two tides a day.'
const SUN = 'The sun adds about 46% as much.'
const WIND = 'Tides are made by wind <img src="http://ads.test/x"> alone.'
const FILLER = 'Ferries leave the harbour every hour, weather permitting.\n'.repeat(600)
const INDEX = { tides: ['/moon', '/gone'], causes: ['/moon', '/old-sun'], rumours: ['/wind'], lost: ['/gone'] }

let site: Awaited<ReturnType<typeof startSite>>
let searx: Awaited<ReturnType<typeof startSearx>>
beforeAll(async () => {
  site = await startSite({
    '/moon': '<title>Moon [1] *facts*</title><p>The <a href="/luna">moon</a> raises <em>two</em> tides a day.</p>',
    '/old-sun': redirect('/sun'),
    '/sun': serve(`${FILLER}Other causes exist. ${SUN}\n${FILLER}`, 'text/plain'),
    '/wind': serve(WIND, 'text/plain'),
    '/engine'(response, request) {
      const paths = INDEX[new URL(request.url, site.url).searchParams.get('q')] ?? []
      response.end(JSON.stringify({ hits: paths.map((path) => ({ url: site.url + path, title: path, text: path })) }))
    },
  })
  searx = await startSearx(program, `${site.url}/engine`)
}, 60_000)
afterAll(async () => {
  site?.close()
  await searx?.stop()
})

const say = (...replies) => replies.map((reply) => JSON.stringify(reply))
const notes = (...quotes) => say({ kind: 'primary', findings: quotes.map((quote) => ({ point: 'A cause.', quote })) })
const planning = (...queries) => ({ 'Plan up to': say({ queries }) })
const failing = () => ['No.', 'No.', 'No.']

/** The readers come last, since later prompts name their pages too. */
function researchChat(parts, options = {}) {
  const readers = {
    '/moon"': notes(MOON, 'The moon raises three tides a day.'),
    '/sun"': notes(SUN),
    '/wind"': notes(WIND),
  }
  return workflowChat({ ...parts, ...readers }, { settings: { searxngUrl: searx.url }, ...options })
}
const linksIn = (report) => [...marked.parse(report).matchAll(/(?:href|src)="(.*?)"/g)].map(([, url]) => url)

test.each(['deep-research', 'fact-check'])('%s says how to set a back end before it spends anything', async (name) => {
  const chat = await workflowChat()
  expect(await chat.run(`/${name} Tides`)).toMatchObject({ error: expect.stringContaining('set `searxngUrl`') })
  expect(chat.requests).toEqual([])
})

describe('deep-research', () => {
  const briefing = () => ({ 'Write a research brief': ['Cover the causes.'] })
  const draft = (...paragraphs) => ({
    sections: [{ heading: 'Answer', paragraphs: paragraphs.map(([text, ...cites]) => ({ text, cites })) }],
  })

  test('fills gaps, holds the writer to what was fetched, and saves the report', async () => {
    const good = ['It "raises two tides a day," and the sun helps.', 2, 1]
    const chat = await researchChat({
      ...briefing(),
      ...planning('tides', 'causes'),
      'Look for gaps': say({ queries: ['rumours', 'tides'] }),
      'Write the report': say(
        draft(good, ['It is “all the moon”.', 1], ['Mars helps.', 9]),
        draft(good, ['Some blame www.wind.test, at http://ads.test.', 3], ['Trust me.']),
      ),
      'Review this report': say({ objections: [] }, { objections: [] }),
    })
    const { outcome, report } = await chat.run('/deep-research What makes tides?')
    expect(outcome).toBe('done')
    expect(chat.view().workflow.phases).toEqual(['Brief', 'Plan', 'Research', 'Reflect', 'Write', 'Review'])
    expect(report).toContain('and the sun helps. \\[1\\]\\[2\\]')
    expect(report).toContain(`2. “${MOON}” [Moon \\[1\\] \\*facts\\*]`)
    expect(report).toMatch(/did not hold: 1\..*Could not be read.*404/s)
    expect(report).not.toMatch(/Trust me|three tides|Not approved/)
    expect(linksIn(report)).toEqual(['/sun', '/moon', '/wind'].map((path) => site.url + path))
    const [body, path] = report.split('\n\nSaved as ')
    expect(readFileSync(path.replace(/\\(.)/g, '$1'), 'utf8')).toBe(`${body}\n`)

    const rewrite = transcript(chat.asked['Write the report'][1])
    expect(rewrite).toMatch(/do not say "all the moon".*no finding 9/s)
    expect(rewrite).not.toContain('three tides')
    const reader = transcript(chat.asked['/sun"'][0])
    expect(reader).toContain(SUN)
    expect(reader.length).toBeLessThan(12_000)
    expect(chat.asked['/moon"']).toHaveLength(1)
    expect(chat.requests.filter(({ tools }) => tools)).toEqual([])
    expect(chat.of('question')).toHaveLength(1)
  })

  test.each([
    ['gives no answer', failing(), 'The reviewer gave no answer.'],
    ['still objects', say({ objections: ['Thin.'] }, { objections: ['Still thin.'] }), '- Still thin.'],
  ])('is not approved if the reviewer %s', async (_, reviews, why) => {
    const written = draft(['It is the wind.', 1])
    const parts = { 'Write the report': say(written, written), 'Review this report': reviews }
    const chat = await researchChat({ ...briefing(), ...planning('rumours'), ...parts })
    const { outcome, report } = await chat.run('/deep-research --quick What makes tides?')
    expect(outcome).toBe('failed')
    expect(report).toMatch(/^# What makes tides\?\n\n\*\*Not approved/)
    expect(report).toContain(why)
    expect(chat.view().workflow.phases).not.toContain('Reflect')
  })

  test('asks for its question, and writes nothing without findings', async () => {
    const answer = () => ({ kind: 'choice', text: 'Who is Nobody?' })
    const chat = await researchChat({ ...briefing(), ...planning('nobody') }, { answer })
    expect(await chat.run('/deep-research --quick')).toMatchObject({
      outcome: 'failed',
      report: expect.stringContaining('no report was written'),
    })
    expect(transcript(chat.requests[0])).toContain('Who is Nobody?')
  })
})

describe('fact-check', () => {
  const voting = (...holds) =>
    say({ votes: holds.map((each, n) => ({ argument: n + 1, holds: each, reason: 'A *rumour*.' })) })
  async function check(wording, sources, context) {
    const cases = [
      { statement: 'Made up.', side: 'for', cites: [7] },
      { statement: 'The moon does it.', side: 'for', cites: [1] },
      { statement: 'The wind does it.', side: 'against', cites: [2] },
    ]
    const chat = await researchChat({
      ...planning('tides', 'rumours'),
      'Group the findings': say({ arguments: cases }),
      ...{ 'juror on wording': wording, 'juror on sources': sources, 'juror on context': context },
    })
    return chat.run('/fact-check The moon makes the tides.')
  }

  test('a majority decides, and the verdict has its sources and the objections', async () => {
    const { outcome, report } = await check(voting(true, true), voting(true, false), voting(false, false))
    expect(outcome).toBe('done')
    expect(report).toMatch(/^# Supported\n.*For, upheld \(2 of 3\).*Against, not upheld \(1 of 3\)/s)
    expect(report).toContain('A juror objects: A \\*rumour\\*.')
    expect(report).not.toContain('Made up')
    expect(linksIn(report)).toEqual([`${site.url}/moon`, `${site.url}/wind`])
  })

  const twice = say({ votes: [1, 1].map((argument) => ({ argument, holds: true, reason: '' })) })
  test.each([
    ['Refuted', 'done', [voting(false, true), voting(false, true), failing()]],
    ['Disputed', 'done', [voting(true, true), voting(true, true), voting(true, true)]],
    ['Not enough evidence', 'done', [twice, voting(false, true), failing()]],
    ['No verdict', 'failed', [voting(true, false), failing(), failing()]],
  ])('only votes that were cast count: %s', async (verdict, outcome, jurors) => {
    expect(await check(...jurors)).toMatchObject({ outcome, report: expect.stringMatching(`^# ${verdict}\n`) })
  })

  test('finding nothing is a verdict, and being unable to look is not', async () => {
    const chat = await researchChat({ 'Plan up to': say({ queries: ['nobody'] }, { queries: ['lost'] }) })
    expect((await chat.run('/fact-check Nobody exists.')).report).toMatch(/^# Not enough evidence/)
    expect(await chat.run('/fact-check It is lost.')).toMatchObject({
      outcome: 'failed',
      report: expect.stringMatching(/^No page could be read.*404/s),
    })
  })
})

test('a search that was down is tried again on resuming, and a quotation may not split a word or a number', async () => {
  const own = await startSite({ '/search': serve('', 'text/plain', {}, 503) })
  onTestFinished(() => void own.close())
  const page =
    'It is unsafe for children under five. Only 15% of patients got well. It moved -3 points in a year. The dose was raised to 2.5 mg. 这种药物对五岁以下的儿童来说是不安全的所以不要使用'
  const whole = ['unsafe for children under five', '-3 points in a year', '药物对五岁以下的儿童来说是不安全的']
  const split = [
    'safe for children under five',
    '5% of patients got well',
    '3 points in a year',
    'The dose was raised to 2',
  ]
  const parts = { ...planning('drug'), 'Take notes': notes(...split, ...whole), 'Group the': say({ arguments: [] }) }
  const chat = await workflowChat(parts, { settings: { searxngUrl: own.url } })
  expect((await chat.run('/fact-check It is safe.')).report).toContain('503')

  own.pages['/page'] = serve(page, 'text/plain; charset=utf-8')
  own.pages['/search'] = serve(
    JSON.stringify({ results: [{ url: `${own.url}/page`, title: 'P' }] }),
    'application/json',
  )
  expect((await chat.run('/workflow resume')).outcome).toBe('done')
  expect(transcript(chat.asked['Group the'][0]).match(/(?<="quote":")[^"]+/g)).toEqual(whole)
})
