/** Jupyter notebooks are read as cells, and edited by changing one cell's source in place. */
import { stripVTControlCharacters } from 'node:util'
import * as z from 'zod/mini'
import { splitLines } from '../core/diff'
import { clip } from '../core/text'
import { type Replaced, type Replacement, replaceText } from './editing/replace'

const Multiline = z.pipe(
  z.union([z.string(), z.array(z.string())]),
  z.transform((text) => [text].flat().join('')),
)

const Output = z.object({
  text: z.optional(Multiline),
  traceback: z.optional(z.array(z.string())),
  data: z.optional(z.looseObject({ 'text/plain': z.optional(Multiline) })),
})

const Notebook = z.object({
  cells: z.array(z.object({ cell_type: z.string(), source: Multiline, outputs: z.optional(z.array(Output)) })),
})

type Cell = z.infer<typeof Notebook>['cells'][number]

/** Gives nothing for any other file, or for a broken notebook, which is then handled as the text that it is. */
export function notebookCells(path: string, json: string): Cell[] | undefined {
  if (!/\.ipynb$/i.test(path)) return undefined
  try {
    return Notebook.parse(JSON.parse(json)).cells
  } catch {
    return undefined
  }
}

export function showCells(cells: Cell[]): string {
  const show = (cell: Cell, index: number): string[] => [
    `[cell ${index + 1}: ${cell.cell_type}]`,
    cell.source,
    ...(cell.outputs ?? []).map(showOutput),
  ]
  return cells.flatMap(show).join('\n')
}

function showOutput({ text, traceback, data = {} }: z.infer<typeof Output>): string {
  const left = Object.keys(data).filter((type) => type !== 'text/plain')
  const plain = stripVTControlCharacters(text ?? traceback?.join('\n') ?? data['text/plain'] ?? '').trimEnd()
  return `[output${left.length > 0 ? `, without its ${left.join(', ')}` : ''}]\n${clip(plain, 2000)}`
}

export async function replaceInCells(json: string, cells: Cell[], edit: Replacement): Promise<Replaced> {
  // Matching all the sources as one text makes a match unique in the whole notebook.
  const BOUNDARY = '\n\0\n'
  const replaced = replaceText(cells.map((cell) => cell.source).join(BOUNDARY), edit)
  const sources = replaced.text.split(BOUNDARY)
  if (sources.length !== cells.length) throw new Error('An edit must stay within one cell.')

  const { applyEdits, findNodeAtLocation, parseTree } = await import('jsonc-parser')
  const tree = parseTree(json)
  const edits = sources.flatMap((source, index) => {
    const node = tree && source !== cells[index]?.source && findNodeAtLocation(tree, ['cells', index, 'source'])
    if (!node) return []
    const { offset, length } = node
    return { offset, length, content: sourceLike(json.slice(offset, offset + length), source) }
  })
  return { ...replaced, text: applyEdits(json, edits) }
}

/** Writes a source as JSON in the layout of the one that it replaces. */
function sourceLike(old: string, source: string): string {
  if (old.startsWith('"')) return JSON.stringify(source)
  const [opening, closing] = [/^\[(\s*)/.exec(old)?.[1] ?? '', /(\s*)\]$/.exec(old)?.[1] ?? '']
  const lines = splitLines(source).map((line) => opening + JSON.stringify(line))
  return lines.length > 0 ? `[${lines.join(',')}${closing}]` : '[]'
}
