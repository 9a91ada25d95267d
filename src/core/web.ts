import type { Turn } from './thread'

export interface SearchHit {
  title: string
  url: string
  snippet: string
}

export interface Page {
  /** Where redirects led. */
  url: string
  title: string
  text: string
}

/** The web, for code rather than for the model. Each use is a step, under the user's permissions. */
export interface Web {
  /** Throws an error that says how to set a back end, unless one is set. */
  requireSearch(): void
  search(turn: Turn, query: string): Promise<SearchHit[]>
  fetchPage(turn: Turn, url: string): Promise<Page>
}
