/** The web, as tools for the model and as steps for workflows. docs/web.md describes it. */
import type { Feature } from '../../core/feature'
import type { Settings } from '../../core/settings'
import { runStep } from '../../core/step'
import type { Turn } from '../../core/thread'
import type { Result } from '../../core/tool'
import type { Page, SearchHit, Web } from '../../core/web'
import type { StepLabel } from '../../protocol/steps'
import { Consent } from './consent'
import { fetchPage } from './fetch'
import { backendOf, requestFor, search } from './search'
import { fetchLabel, fetchTool, hitsShown, pageShown, searchLabel, searchTool } from './tools'

const LONGEST_QUERY = 400

interface Host {
  settings(): Settings
  env: NodeJS.ProcessEnv
  /** The folder that holds web-worker.js. */
  assets: string
}

export function web({ settings, env, assets }: Host): Web & { feature: Feature } {
  const consent = new Consent()
  const read = (turn: Turn, url: string): Promise<Page> => fetchPage({ consent, assets }, turn, url)

  async function find(turn: Turn, query: string): Promise<SearchHit[]> {
    const backend = backendOf(settings(), env)
    if (!query.trim() || query.length > LONGEST_QUERY) throw new Error(`A query has 1 to ${LONGEST_QUERY} characters.`)
    await consent.require(turn, searchLabel(query), { host: requestFor(backend, query).url.host, reach: 'chosen' })
    return search(backend, query, turn.signal)
  }

  return {
    feature: { tools: [fetchTool(read), searchTool(find)], apply: (entry) => consent.apply(entry) },
    requireSearch: () => void backendOf(settings(), env),
    search: (turn, query) => asStep(turn, searchLabel(query), () => find(turn, query), hitsShown),
    fetchPage: (turn, url) => asStep(turn, fetchLabel(url), () => read(turn, url), pageShown),
  }
}

function asStep<T>(
  turn: Turn,
  label: StepLabel,
  work: () => Promise<T>,
  show: (value: T) => Omit<Result, 'text'>,
): Promise<T> {
  return runStep(turn, label, () => ({
    effects: {},
    run: () => work().then((value) => ({ ...show(value), text: '', value })),
  }))
}
