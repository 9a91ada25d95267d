import type { Progress } from '@modelcontextprotocol/client'
import * as z from 'zod/mini'
import { clip, oneLine } from '../../core/text'
import { type CallContext, defineTool, type Prepared, type Result, type Tool } from '../../core/tool'
import { type Arguments, asArguments, parseArguments } from '../../core/toolbox'
import { type Access, absentServers, ruledName, visibleTo, waitForServers } from './access'
import { cleanText, type McpTool } from './client/listing'
import { throttled } from './client/pacing'
import { readContent } from './content'
import { directoryOf } from './directory'
import { checkArguments, portableSchema } from './schema'
import { SEARCH } from './search-tool'

export const CALL = 'mcp_call'

const MAX_VIEW_LENGTH = 10_000
const PROGRESS_MS = 100

/** Looser than the SDK's, which fails a call that has had its effect for one block that it does not know. */
const Answer = z.object({
  content: z.nullish(z.array(z.unknown())),
  structuredContent: z.optional(z.unknown()),
  isError: z.nullish(z.boolean()),
})

const isMcpName = (name: string): boolean => name.includes('__')

/** The one path for every call, whether the model names this tool or the server's. */
export function callTool(access: Access): Tool {
  const find = (name: string): McpTool | undefined => directoryOf(access.hub).find(name)

  async function run(tool: McpTool, args: Arguments, { signal, emit, callId }: CallContext): Promise<Result> {
    const server = access.hub.find(tool.server)
    if (!server) throw new Error(`The server ${tool.server} has been removed.`)
    const progress = throttled(PROGRESS_MS, (latest: Progress) =>
      emit({ type: 'output', callId, delta: progressLine(latest) }),
    )
    const request = { method: 'tools/call', params: { name: tool.ownName, arguments: args } }
    const { content, structuredContent, isError } = await server
      .request(signal, (client, options) => client.request(request, Answer, { ...options, onprogress: progress.push }))
      .finally(progress.stop)
    const { text: said, images } = await readContent(content ?? [], structuredContent)
    const text = said || 'It gave no result.'
    const shown = { type: 'text', text: clip(text, MAX_VIEW_LENGTH) } as const
    return { text, images: images.length > 0 ? images : undefined, outcome: isError ? 'failed' : 'ok', view: shown }
  }

  return defineTool({
    name: CALL,
    unlisted: true,
    standsFor: isMcpName,
    description: `Call an MCP tool, named SERVER__TOOL, with the arguments that ${SEARCH} shows.`,
    schema: z.object({ name: z.string(), arguments: z.optional(z.unknown()) }),
    label: ({ name = '' }) => ({ action: 'use', subject: oneLine(find(name)?.name ?? name, 200) }),

    async prepare({ name, arguments: given = {} }, context): Promise<Prepared> {
      if (!find(name)) await waitForServers(access, context)
      const tool = find(name)
      // A tool that is denied gets the same answer as one that does not exist.
      if (!tool || !visibleTo(access, context)(tool))
        throw new Error(
          [`There is no MCP tool "${name}". Find one with ${SEARCH}.`, ...absentServers(access)].join(' '),
        )

      const object = typeof given === 'string' ? parseArguments(given) : asArguments(given)
      const args = object ? await checkArguments(tool.schema, object) : 'they must be an object'
      if (typeof args === 'string')
        throw new Error(`Invalid arguments: ${args}\n${tool.name} takes ${JSON.stringify(portableSchema(tool.schema))}`)
      return {
        effects: {
          mcp: { name: ruledName(access.permissions(context), tool), readOnly: tool.readOnly },
          exclusive: !tool.readOnly,
        },
        preview: async () => ({ type: 'text', text: JSON.stringify(args, null, 2) }),
        run: () => run(tool, args, context),
      }
    },
  })
}

const progressLine = ({ progress, total, message = '' }: Progress): string =>
  `${oneLine(`${progress}${total ? ` of ${total}` : ''} ${cleanText(message, 200)}`, 240)}\n`
