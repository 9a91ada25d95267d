import * as z from 'zod/mini'
import { locate, shortPath } from '../core/paths'
import { oneLine, plural } from '../core/text'
import { defineTool } from '../core/tool'
import { fitting } from './listing'
import { globMatcher, requireScope, searchScope } from './scope'

export const glob = defineTool({
  name: 'glob',
  description: 'List files matching a glob, such as src/**/*.ts. Skips ignored files.',
  schema: z.object({ pattern: z.string(), path: z.optional(z.string()) }),
  label: ({ pattern = '' }) => ({ action: 'search', subject: oneLine(pattern, 100) }),

  prepare({ pattern, path }, { workspace, signal, budget }) {
    const scope = searchScope(workspace, path)
    return {
      effects: { reads: scope },
      async run() {
        await requireScope(workspace, scope)
        const [all, matches] = await Promise.all([
          workspace.listFiles(scope, signal),
          globMatcher(workspace, scope, pattern || '*'),
        ])
        const found = all.filter(matches)
        // If not all can be shown, those nearest the top say most about a project.
        const depth = (file: string): number => file.split(/[/\\]/).length
        const files = found
          .map((file) => ({ file, depth: depth(file) }))
          .sort((a, b) => a.depth - b.depth || (a.file < b.file ? -1 : 1))
          .map(({ file }) => file)
        const shown = fitting(
          files.slice(0, 1000).map((file) => shortPath(workspace.roots, file)),
          budget,
        )
        const omitted = files.length - shown.length
        const locations = files.slice(0, shown.length).map((file) => locate(workspace.roots, file))
        if (omitted > 0) shown.push(`[${omitted} more. Narrow the pattern to see them.]`)
        return {
          text: shown.join('\n') || 'No files match.',
          facts: [plural(files.length, 'file')],
          view: files.length > 0 ? { type: 'locations', locations, omitted } : undefined,
        }
      },
    }
  },
})
