/** The `history` tool and `/history`. The index is not loaded, let alone built, until one of them is used. */
import { type Feature, Refusal, type SlashCommand } from '../../core/feature'
import { asMarkdown } from '../../core/text'
import type { Hit } from '../../node/history'
import { minuteOf } from '../../node/history/time'
import type { SessionStore } from '../../node/session-store'
import { allowedBy } from './allowed'
import { historyTool } from './tool'

const MOST_HITS = 10

export const historyFeature = (store: SessionStore): Feature => ({
  tools: [historyTool(store)],
  commands: [historyCommand(store)],
})

function historyCommand(store: SessionStore): SlashCommand {
  return {
    name: 'history',
    description: "Search this project's past chats",
    async run(query, turn): Promise<undefined> {
      if (!query) throw new Refusal('Say what to search for: /history QUERY')
      const { searchHistory } = await import('../../node/history')
      const hits = await searchHistory(store, query, { limit: MOST_HITS, allows: allowedBy(turn), signal: turn.signal })
      turn.emit({ type: 'report', text: hits.map(listItem).join('\n') || 'No chat has those words.' })
    },
  }
}

const listItem = ({ id, title, updatedAt, heading, snippet }: Hit): string =>
  `- **${asMarkdown(title.trim())}** · ${minuteOf(updatedAt)} · \`${id}\`  \n  ${asMarkdown(`${heading}: ${snippet}`)}`
