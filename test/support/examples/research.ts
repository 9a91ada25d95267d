import { onTestFinished } from 'vitest'
import { json } from '../built-ins'
import { serve, startSite } from '../web'

export const FINDING = 'Air scatters blue light the most'

/** A search engine on loopback with one page, and a part for each agent of the research workflows. */
export async function startResearch() {
  const site = await startSite({ '/page': serve(FINDING, 'text/plain') })
  onTestFinished(site.close)
  site.pages['/search'] = serve(json({ results: [{ url: `${site.url}/page`, title: 'Page' }] }), 'application/json')
  const paragraphs = [{ text: 'It is the air.', cites: [1] }]
  const parts = {
    'Write a research brief': ['Cover the causes.'],
    'Plan up to': [json({ queries: ['causes'] })],
    'Take notes': [json({ kind: 'primary', findings: [{ point: 'A cause.', quote: FINDING }] })],
    'Look for gaps': [json({ queries: [] })],
    'Write the report': [json({ sections: [{ heading: 'Answer', paragraphs }] })],
    'Review this report': [json({ objections: [] })],
    'Group the findings': [json({ arguments: [{ statement: 'It is the air.', side: 'for', cites: [1] }] })],
    'juror on': Array(3).fill(json({ votes: [{ argument: 1, holds: true, reason: 'It says so.' }] })),
  }
  return { parts, settings: { searxngUrl: site.url } }
}
