import { basename } from 'node:path'
import * as z from 'zod/mini'
import { hashText, readBytes, readText } from '../core/files'
import { imageForModel } from '../core/images'
import { resolvePath, shortPath } from '../core/paths'
import { clip, countLineFeeds, plural } from '../core/text'
import { type CallContext, defineTool, type Result } from '../core/tool'
import type { Memo } from '../protocol/entries'
import { fileLabel } from './editing/change'
import { notebookCells, showCells } from './notebook'

const MAX_LINES = 2000
const MAX_LINE_WIDTH = 2000
/** A number on every line adds a quarter to a read. docs/context.md compares the forms. */
const NUMBER_EVERY = 10
const UNCHANGED = '[Unchanged since it was shown above.]'

export const readFile = defineTool({
  name: 'read_file',
  description:
    'Read a text file, image or notebook. offset and limit are in lines. Every tenth line starts with its number and →.',
  schema: z.object({
    file_path: z.string(),
    offset: z.optional(z.coerce.number()),
    limit: z.optional(z.coerce.number()),
  }),
  label: (args, roots) => fileLabel('read', args.file_path, roots),

  prepare({ file_path, offset, limit }, context) {
    const path = resolvePath(context.workspace.roots, file_path)
    const range = {
      first: Math.max(1, Math.floor(offset ?? 1)),
      count: limit && limit > 0 ? Math.ceil(limit) : MAX_LINES,
    }
    return {
      effects: { reads: [path] },
      run: () => (/\.(png|jpe?g|gif|webp)$/i.test(path) ? readImage(context, path) : readLines(context, path, range)),
    }
  },
})

async function readLines(context: CallContext, path: string, range: { first: number; count: number }): Promise<Result> {
  const file = await readText(context.workspace, path)
  if (!file) throw await notFound(context, path)
  const seen = { path, hash: hashText(file.text) }
  if (!file.text) return { text: '[The file is empty.]', memo: { seen } }

  const cells = notebookCells(path, file.text)
  const whole = cells ? showCells(cells) : file.text
  const total = countLineFeeds(whole) + (whole.endsWith('\n') ? 0 : 1)
  const { first, count } = range
  if (first > total) throw new Error(`offset ${first} is past the end: there are ${plural(total, 'line')}.`)

  const shown: string[] = []
  let room = context.budget
  let isCut = false
  for (const line of whole.split(/\r?\n/, Math.min(total, first - 1 + count)).slice(first - 1)) {
    const width = Math.min(MAX_LINE_WIDTH, context.budget >> 2)
    const cut = line.length > width ? ` [cut from ${plural(line.length, 'character')}; bash can show the rest]` : ''
    isCut ||= cut !== ''
    const number = first + shown.length
    const numbered = `${number === first || number % NUMBER_EVERY === 0 ? `${number}→` : ''}${clip(line, width)}${cut}`
    room -= Buffer.byteLength(numbered) + 1
    if (room < 0 && shown.length > 0) break
    shown.push(numbered)
  }
  const last = first + shown.length - 1
  const rest = last < total ? [`[Lines ${first}-${last} of ${total}. Continue with offset ${last + 1}.]`] : []
  const facts = first > 1 || last < total ? [`lines ${first}–${last}`] : []
  const source = file.disk ? [] : ["[From the editor, with the user's unsaved changes.]"]
  const text = [...shown, ...rest, ...source].join('\n')
  const earlier = context.conversation.seen.get(path)
  const known = earlier?.hash === seen.hash ? (earlier.through ?? total) : 0
  const reach = isCut || first > known + 1 ? known : Math.max(known, last)
  const through = reach < total ? reach : undefined
  const memo: Memo = { seen: { ...seen, through, lines: [first, last] } }
  const note = [UNCHANGED, ...rest].join('\n')
  const repeats = note.length < text.length ? stillShown(context, seen, first, last) : undefined
  return repeats === undefined
    ? { text, facts, memo }
    : { text: note, facts: [...facts, 'unchanged'], memo: { seen: { ...seen, through }, repeats } }
}

/** The number of an earlier result or message that the model still has, and that shows these very lines. */
function stillShown(
  { conversation }: CallContext,
  file: { path: string; hash: string },
  first: number,
  last: number,
): number | undefined {
  const covers = ({ seen }: Memo = {}): boolean =>
    seen?.path === file.path &&
    seen.hash === file.hash &&
    seen.lines !== undefined &&
    seen.lines[0] <= first &&
    seen.lines[1] >= last
  const item = conversation.items.findLast((each) =>
    each.kind === 'result' ? !each.snipped && covers(each.memo) : each.kind === 'prompt' && each.memos.some(covers),
  )
  return item && 'number' in item ? item.number : undefined
}

async function readImage(context: CallContext, path: string): Promise<Result> {
  const bytes = await readBytes(context.workspace, path)
  if (!bytes) throw await notFound(context, path)
  const { image, size } = await imageForModel(bytes)
  return { text: `Image, ${size}.`, images: [image], facts: [size] }
}

/** Names files that may have been meant, which saves the model a search. */
async function notFound({ workspace, signal }: CallContext, path: string): Promise<Error> {
  const name = basename(path).toLowerCase()
  const files = await workspace.listFiles(workspace.roots, signal)
  const alike = files.filter((file) => basename(file).toLowerCase() === name).slice(0, 3)
  const hint =
    alike.length > 0 ? ` Did you mean ${alike.map((file) => shortPath(workspace.roots, file)).join(' or ')}?` : ''
  return new Error(`${shortPath(workspace.roots, path)} does not exist.${hint}`)
}
