/** MCP tools sit behind two fixed ones, so that neither their number nor their coming and going changes a request. */
import { measureSpace } from '../../core/context/space'
import type { Feature, Note, SlashCommand } from '../../core/feature'
import { freezePrefix } from '../../core/prefix'
import { clip } from '../../core/text'
import type { Turn } from '../../core/thread'
import { DISPATCH_PARAMETERS, specOf } from '../../core/toolbox'
import type { ToolSpec } from '../../protocol/entries'
import { type Access, mayHaveTools, visibleTo, waitForServers } from './access'
import { CALL, callTool } from './call-tool'
import { arrivals, catalogue, type Shelf } from './catalogue'
import { directoryOf } from './directory'
import { promptCommands } from './prompts'
import { portableSchema } from './schema'
import { SEARCH, searchTool } from './search-tool'

export type { Input } from './client/entry'
export { Hub, type HubHost } from './client/hub'
export type { McpTool } from './client/listing'
export type { Server, State } from './client/server'
export {
  approveServers,
  type Definition,
  describeEntry,
  findServers,
  PROJECT_FILES,
  serverName,
  setDisabled,
} from './client/sources'

const MAX_ACTIVE = 32
/** Some providers refuse a longer one. */
const MAX_NATIVE_DESCRIPTION = 1024
const LATE_KEY = 'mcp-tools'

export function mcpFeature(access: Access): Feature {
  const { hub } = access
  const [search, call] = [searchTool(access), callTool(access)]
  const prompts = promptCommands(hub)
  let hasWaited = false

  function shelves(turn: Turn): Shelf[] {
    const isVisible = visibleTo(access, turn)
    const all = hub.servers.map(({ name, tools }) => ({ server: name, tools: tools.filter(isVisible) }))
    return all.filter(({ tools }) => tools.length > 0)
  }

  async function fixedSpecs(turn: Turn): Promise<ToolSpec[]> {
    if (!mayHaveTools(access, turn)) return []
    const listed = catalogue(shelves(turn), (await measureSpace(turn)).window - turn.conversation.tokens)
    return [
      { ...specOf(search), description: `${search.description}\n${listed}`.trim() },
      { ...specOf(call), parameters: DISPATCH_PARAMETERS },
    ]
  }

  /** The latest that searches have found. One that is frozen stays as it is, even while its server is away. */
  function activeSpecs(turn: Turn, frozen: ToolSpec[] = []): ToolSpec[] {
    const found = turn.conversation.items
      .toReversed()
      .flatMap((item) => (item.kind === 'result' && item.memo?.activated) || [])
    const isVisible = visibleTo(access, turn)
    return [...new Set(found)]
      .slice(0, MAX_ACTIVE)
      .sort()
      .flatMap((name) => {
        const [tool, kept] = [directoryOf(hub).find(name), frozen.find((spec) => spec.name === name)]
        if (!tool) return kept ?? []
        if (!isVisible(tool)) return []
        return (
          kept ?? {
            name,
            description: clip(tool.description, MAX_NATIVE_DESCRIPTION),
            parameters: portableSchema(tool.schema),
          }
        )
      })
  }

  async function specs(turn: Turn, frozen?: ToolSpec[]): Promise<ToolSpec[]> {
    const fixed = frozen?.filter(({ name }) => name === SEARCH || name === CALL) ?? (await fixedSpecs(turn))
    return [...fixed, ...activeSpecs(turn, frozen)]
  }

  async function beforeTurn(turn: Turn): Promise<void> {
    await hub.refresh()
    if (!hasWaited) await waitForServers(access, turn)
    hasWaited = true
  }

  async function beforeStep(turn: Turn): Promise<Note[]> {
    if (hub.servers.length === 0) return []
    if (access.isNative()) await freezePrefix(turn)
    const { conversation } = turn
    const listed = conversation.prefix?.tools.find(({ name }) => name === SEARCH)
    const notes = arrivals(shelves(turn), listed?.description ?? '', conversation)
    if (listed || notes.length === 0 || conversation.hasNote(LATE_KEY)) return notes
    // The chat began without servers. The dispatcher reaches any tool, so its tool list can stay as it is.
    const text = `Two more tools can be called through \`tool\`.\n${SEARCH}(query, limit?): ${search.description}\n${CALL}(name, arguments): ${call.description}`
    return [{ key: LATE_KEY, text }, ...notes]
  }

  return {
    tools: [search, call],
    get commands(): SlashCommand[] {
      return prompts.list()
    },
    attach: prompts.attach,
    specs,
    beforeTurn,
    beforeStep,
  }
}
