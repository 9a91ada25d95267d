import { createAnalyzer, ends } from './terms'

export interface Fields {
  name: string
  text: string
}

export interface Hit<T> {
  item: T
  /** BM25, so comparable only within one search. An exact name scores above every other hit. */
  score: number
}

export interface Ranker<T> {
  /** The items that share a term with the query, best first. An item of exactly that name leads. */
  search(query: string, limit?: number): Hit<T>[]
  /** The terms of a text as the index sees them: split, stemmed and without stop words. */
  terms(text: string): string[]
  /** How many items have a term. */
  frequency(term: string): number
}

const NAME_BOOST = 2
const MOST_QUERY_TERMS = 24

/** The one ranker, for skills, MCP tools and memory. It is a snapshot: make another when the items change. */
export async function createRanker<T>(items: readonly T[], fields: (item: T) => Fields): Promise<Ranker<T>> {
  const [{ default: MiniSearch }, terms] = await Promise.all([import('minisearch'), createAnalyzer()])
  const entries = items.map((item, id) => ({ ...fields(item), id }))
  const lowerNames = entries.map(({ name }) => name.toLowerCase())
  const frequencies = new Map<string, number>()
  const frequency = (term: string): number => frequencies.get(term) ?? 0

  // The index is given finished terms, so that they can be counted on the way in and chosen on the way out.
  const index = new MiniSearch({
    fields: ['name', 'text'],
    tokenize: (joined) => joined.split(' '),
    processTerm: (term) => term,
    searchOptions: { boost: { name: NAME_BOOST } },
  })
  for (const entry of entries) {
    const [name, text] = [terms(entry.name), terms(entry.text)]
    for (const term of new Set([...name, ...text])) frequencies.set(term, frequency(term) + 1)
    index.add({ id: entry.id, name: name.join(' '), text: text.join(' ') })
  }

  /** The rarest terms say the most and cost the least to look up. */
  function queryTerms(query: string): string[] {
    return [...new Set(terms(ends(query)))]
      .filter((term) => frequency(term) > 0)
      .sort((a, b) => frequency(a) - frequency(b))
      .slice(0, MOST_QUERY_TERMS)
  }

  /** Case is ignored, unless it tells two names apart. */
  function named(name: string): number[] {
    const lower = name.toLowerCase()
    const alike = entries.filter(({ id }) => lowerNames[id] === lower)
    const same = alike.filter((entry) => entry.name === name)
    return (same.length > 0 ? same : alike).map(({ id }) => id)
  }

  function search(query: string, limit = items.length): Hit<T>[] {
    const found = index.search(queryTerms(query).join(' '))
    const top = (found[0]?.score ?? 0) + 1
    const exact = named(query.trim())
    const others = found.slice(0, limit).filter(({ id }) => !exact.includes(id))
    return [...exact.map((id) => ({ id, score: top })), ...others]
      .slice(0, limit)
      .map(({ id, score }) => ({ item: items[id] as T, score }))
  }

  return { search, terms, frequency }
}
