import * as z from 'zod/mini'
import { readText } from '../core/files'
import { resolvePath } from '../core/paths'
import { oneLine } from '../core/text'
import { type CallContext, defineTool, type Result, type Tool } from '../core/tool'
import type { Editor } from '../core/workspace'
import type { StepLabel } from '../protocol/steps'
import { listMatches } from './listing'
import { filesToWithhold, noteWithheld } from './withhold'

const NOTHING: Result = {
  text: 'Nothing found. There may be no language server for this file, so try grep.',
  facts: ['0 matches'],
}

const label = ({
  kind = 'symbols',
  symbol,
  file_path,
}: Partial<Record<'kind' | 'symbol' | 'file_path', string>>): StepLabel => ({
  action: 'search',
  subject: oneLine(`the ${kind} of ${symbol ?? file_path ?? ''}`, 100),
})

export function codeLookupTool(editor: Editor): Tool {
  return defineTool({
    name: 'code_lookup',
    onDemand: true,
    description:
      'ask the language server. kind is definition or references (of a symbol as used in file_path), ' +
      'or symbols (the outline of file_path, or else a project-wide search for symbol)',
    schema: z.object({
      kind: z.enum(['definition', 'references', 'symbols']),
      symbol: z.optional(z.string()),
      file_path: z.optional(z.string()),
      line: z.optional(z.coerce.number()),
    }),
    label,

    prepare({ kind, symbol, file_path, line }, context) {
      const path = file_path ? resolvePath(context.workspace.roots, file_path) : undefined
      const reads = path ? [path] : []
      return {
        effects: { reads },
        async run() {
          if (kind !== 'symbols' && !(path && symbol)) throw new Error(`${kind} needs symbol and file_path.`)
          const found =
            kind !== 'symbols' && path && symbol
              ? await editor.lookUp(kind, path, ...(await position(context, path, symbol, line)))
              : await editor.symbols(path ? { path } : { query: symbol ?? '' })
          const withheld = await filesToWithhold(context, label({ kind, symbol, file_path }), found, reads)
          const matches = found.filter((match) => !withheld.has(match.path))
          return noteWithheld(matches.length > 0 ? listMatches(context, matches) : NOTHING, withheld)
        },
      }
    },
  })
}

/** The line and column, from 1, of the use of the symbol that is nearest to `near`. */
async function position(context: CallContext, path: string, symbol: string, near = 1): Promise<[number, number]> {
  const lines = (await readText(context.workspace, path))?.text.split('\n') ?? []
  const name = symbol.split(/\.|::/).at(-1)
  const uses = lines.flatMap((text, index) =>
    [...text.matchAll(/[\p{L}\p{N}_$]+/gu)]
      .filter(([word]) => word === name)
      .map((word) => ({ line: index + 1, column: word.index + 1, inComment: /^\s*(\/\/|\/?\*|# )/.test(text) })),
  )
  const distance = (use: (typeof uses)[number]): number =>
    Math.abs(use.line - near) + (use.inComment ? lines.length : 0)
  const [best] = uses.sort((a, b) => distance(a) - distance(b))
  if (!best) throw new Error(`"${symbol}" does not occur in that file.`)
  return [best.line, best.column]
}
