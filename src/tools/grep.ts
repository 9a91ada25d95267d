import * as z from 'zod/mini'
import { oneLine } from '../core/text'
import { defineTool } from '../core/tool'
import { listMatches } from './listing'
import { globMatcher, requireScope, searchScope } from './scope'

export const grep = defineTool({
  name: 'grep',
  description: 'Search file contents with a regex (ripgrep). include is a glob. Skips ignored files.',
  schema: z.object({ pattern: z.string(), path: z.optional(z.string()), include: z.optional(z.string()) }),
  label: ({ pattern = '' }) => ({ action: 'search', subject: oneLine(pattern, 100) }),

  prepare({ pattern, path, include }, context) {
    const { workspace, signal } = context
    const paths = searchScope(workspace, path)
    return {
      effects: { reads: paths },
      async run() {
        await requireScope(workspace, paths)
        const accepts = include ? await globMatcher(workspace, paths, include) : () => true
        const { matches, incomplete } = await workspace.search({ pattern, paths, accepts }, signal)
        const result = listMatches(context, matches)
        return incomplete
          ? { ...result, text: `${result.text}\n[The search stopped early: there are more still.]` }
          : result
      },
    }
  },
})
