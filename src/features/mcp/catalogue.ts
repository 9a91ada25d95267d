/** What the model is told of the tools before it searches: as much as fits. */

import type { Conversation } from '../../core/conversation'
import type { Note } from '../../core/feature'
import { hashText } from '../../core/files'
import { oneLine, plural } from '../../core/text'
import { textTokens } from '../../core/tokens'
import type { McpTool } from './client/listing'

export interface Shelf {
  server: string
  tools: McpTool[]
}

const MAX_TOKENS = 1200
const SHARE_OF_FREE_WINDOW = 0.05
const MAX_NOTE_TOKENS = 300

const counted = ({ server, tools }: Shelf): string => `${server} (${plural(tools.length, 'tool')})`
const named = (shelf: Shelf): string => `${counted(shelf)}: ${shelf.tools.map(({ ownName }) => ownName).join(', ')}`
const described = (shelf: Shelf): string =>
  [`${counted(shelf)}:`, ...shelf.tools.map((tool) => `- ${tool.ownName}: ${gist(tool.description)}`)].join('\n')

const gist = (description: string): string => oneLine(description.split(/(?<=[.!?])\s|\n/, 1).join(''), 100)

/** `free` is what the chat leaves of the window, in tokens. */
export function catalogue(shelves: Shelf[], free: number): string {
  const budget = Math.min(MAX_TOKENS, free * SHARE_OF_FREE_WINDOW)
  const tiers = [described, named].map((tier) => shelves.map(tier).join('\n'))
  return tiers.find((text) => textTokens(text) <= budget) ?? shelves.map(counted).join('\n')
}

/** A note for each server whose tools are not as the frozen catalogue, or the latest note on it, has them. */
export function arrivals(shelves: Shelf[], frozen: string, { items }: Conversation): Note[] {
  const keys = items.flatMap((item) => (item.kind === 'note' && item.key) || [])
  const isListed = (shelf: Shelf): boolean =>
    [counted, named, described].some((tier) => `${frozen}\n`.includes(`\n${tier(shelf)}\n`))
  return shelves.flatMap((shelf) => {
    const [subject, names] = [`mcp:${shelf.server}:`, named(shelf)]
    const key = subject + hashText(names)
    const latest = keys.findLast((each) => each.startsWith(subject))
    if (latest ? latest === key : isListed(shelf)) return []
    const text = `An MCP server's tools are now: ${textTokens(names) <= MAX_NOTE_TOKENS ? names : counted(shelf)}`
    return { key, text, summary: `MCP server ${counted(shelf)} is available` }
  })
}
