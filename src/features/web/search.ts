/** The search back ends. */
import type { IncomingMessage } from 'node:http'
import * as z from 'zod/mini'
import type { Settings } from '../../core/settings'
import { oneLine } from '../../core/text'
import type { SearchHit } from '../../core/web'
import { SEARCH_KEY_VARIABLES } from '../../models/endpoint'
import { parseJson } from '../../models/json'
import { exchange, type Request, readBody, statusOf } from './http'

const HITS = 8
const SNIPPET_LENGTH = 400

type Name = NonNullable<Settings['webSearch']>

interface Backend {
  name: Name
  /** The key, or for SearXNG the address. */
  access: string
}

const withQuery = (url: string, query: Record<string, string>): URL => new URL(`${url}?${new URLSearchParams(query)}`)

const REQUESTS: Record<Name, (query: string, access: string) => Request> = {
  searxng: (q, base) => ({
    url: withQuery(`${base.replace(/(\/search)?\/*(\?.*)?$/, '')}/search`, { q, format: 'json' }),
    headers: {},
  }),
  brave: (q, key) => ({
    url: withQuery('https://api.search.brave.com/res/v1/web/search', {
      q,
      count: `${HITS}`,
      text_decorations: 'false',
    }),
    headers: { accept: 'application/json', 'x-subscription-token': key },
  }),
  tavily: (query, key) => ({
    url: new URL('https://api.tavily.com/search'),
    headers: { authorization: `Bearer ${key}` },
    json: { query, max_results: HITS },
  }),
  exa: (query, key) => ({
    url: new URL('https://api.exa.ai/search'),
    headers: { 'x-api-key': key },
    json: { query, numResults: HITS, contents: { text: { maxCharacters: SNIPPET_LENGTH } } },
  }),
}

const words = z.catch(z.optional(z.string()), undefined)
const Results = z.array(z.object({ url: words, title: words, content: words, description: words, text: words }))
const Reply = z.union([
  z.object({ results: Results, unresponsive_engines: z.optional(z.array(z.unknown())) }),
  // Brave's, which has no `web` when nothing is found.
  z.object({ type: z.literal('search'), web: z.nullish(z.object({ results: Results })) }),
])

/** Throws an error that says how to set one. */
export function backendOf({ webSearch, searxngUrl }: Settings, env: NodeJS.ProcessEnv): Backend {
  const name = webSearch ?? 'searxng'
  const access = name === 'searxng' ? searxngUrl : env[SEARCH_KEY_VARIABLES[name]]?.trim()
  if (access) return { name, access }
  throw new Error(
    name === 'searxng'
      ? 'No search back end is set. In the settings, set `searxngUrl` to the address of a SearXNG. Or set `webSearch` to ' +
          `brave, tavily or exa, with its key in the environment (${Object.values(SEARCH_KEY_VARIABLES).join(', ')}).`
      : `\`webSearch\` is ${name}, which needs a key. Set ${SEARCH_KEY_VARIABLES[name]} in the environment, and restart.`,
  )
}

export const requestFor = ({ name, access }: Backend, query: string): Request => REQUESTS[name](query, access)

export const search = (backend: Backend, query: string, signal: AbortSignal): Promise<SearchHit[]> =>
  exchange(requestFor(backend, query), signal, (response) => readHits(backend, response))

async function readHits({ name }: Backend, response: IncomingMessage): Promise<SearchHit[]> {
  const status = statusOf(response)
  if (status >= 300) throw new Error(`It answered ${status}. ${remedy(name, status)}`.trim())
  const { data: reply } = Reply.safeParse(parseJson(String(await readBody(response))))
  if (!reply) throw new Error('Its answer is not a list of search results.')
  const results = 'results' in reply ? reply.results : (reply.web?.results ?? [])
  // Otherwise an outage would pass for a lack of evidence.
  if (results.length === 0 && 'results' in reply && reply.unresponsive_engines?.length)
    throw new Error(`Its engines failed: ${oneLine(reply.unresponsive_engines.join('; '), 200)}`)
  return results
    .flatMap(({ url = '', title = '', content, description, text }) => {
      const snippet = oneLine(content ?? description ?? text ?? '', SNIPPET_LENGTH)
      return /^https?:\/\/\S+$/i.test(url) ? { url, title: oneLine(title, 200), snippet } : []
    })
    .slice(0, HITS)
}

function remedy(name: Name, status: number): string {
  if (status === 429) return 'There have been too many searches. Wait, then try again.'
  if (name === 'searxng') return status === 403 ? 'Add json to `search.formats` in its settings.yml.' : ''
  return [401, 403, 422].includes(status) ? `Check ${SEARCH_KEY_VARIABLES[name]}.` : ''
}
