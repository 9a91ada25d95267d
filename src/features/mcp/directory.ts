import { createRanker, type Ranker } from '../../core/search'
import type { Hub } from './client/hub'
import type { McpTool } from './client/listing'
import { parameterText } from './schema'

/** A snapshot of every server's tools, to look up and to search. */
export class Directory {
  private readonly byName: Map<string, McpTool>
  private ranker?: Promise<Ranker<McpTool>>

  constructor(readonly lists: readonly McpTool[][]) {
    const tools = lists.flat()
    // Real names come last, so that none is hidden by another tool's alias.
    this.byName = new Map((['alias', 'name'] as const).flatMap((key) => tools.map((tool) => [tool[key], tool])))
  }

  find(name: string): McpTool | undefined {
    return this.byName.get(name.trim())
  }

  /** Tools that the query names in full lead, and the ranker puts one of exactly its own name next. */
  async search(query: string, limit: number, isVisible: (tool: McpTool) => boolean): Promise<McpTool[]> {
    this.ranker ??= createRanker(this.lists.flat(), ({ server, ownName, description, schema }) => ({
      name: ownName,
      text: `${server} ${description} ${parameterText(schema)}`,
    }))
    const named = [query, ...query.split(/[\s,]+/)].flatMap((word) => this.find(word) ?? [])
    const ranked = (await this.ranker).search(query).map(({ item }) => item)
    const found = new Set<McpTool>()
    for (const tool of [...named, ...ranked]) if (found.size < limit && isVisible(tool)) found.add(tool)
    return [...found]
  }
}

const latest = new WeakMap<Hub, Directory>()

/** Chats share it, so that the index is built once for each change to a list. */
export function directoryOf(hub: Hub): Directory {
  const lists = hub.servers.map(({ tools }) => tools)
  const known = latest.get(hub)
  if (known?.lists.length === lists.length && lists.every((list, index) => list === known.lists[index])) return known
  const directory = new Directory(lists)
  latest.set(hub, directory)
  return directory
}
