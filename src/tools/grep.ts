import * as z from 'zod/mini'
import { oneLine } from '../core/text'
import { defineTool } from '../core/tool'
import type { StepLabel } from '../protocol/steps'
import { listMatches } from './listing'
import { globMatcher, requireScope, searchScope } from './scope'
import { filesToWithhold, noteWithheld } from './withhold'

const label = ({ pattern = '' }): StepLabel => ({ action: 'search', subject: oneLine(pattern, 100) })

export const grep = defineTool({
  name: 'grep',
  description: 'Search file contents with a regex (ripgrep). include is a glob. Skips ignored files.',
  schema: z.object({ pattern: z.string(), path: z.optional(z.string()), include: z.optional(z.string()) }),
  label,

  prepare({ pattern, path, include }, context) {
    const { workspace, signal } = context
    const paths = searchScope(workspace, path)
    return {
      effects: { reads: paths },
      async run() {
        await requireScope(workspace, paths)
        const accepts = include ? await globMatcher(workspace, paths, include) : () => true
        const found = await workspace.search({ pattern, paths, accepts }, signal)
        const withheld = await filesToWithhold(context, label({ pattern }), found.matches, paths)
        const matches = found.matches.filter((match) => !withheld.has(match.path))
        const result = noteWithheld(listMatches(context, matches), withheld)
        return found.incomplete
          ? { ...result, text: `${result.text}\n[The search stopped early: there may be more.]` }
          : result
      },
    }
  },
})
