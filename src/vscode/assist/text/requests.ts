/** What is sent for each single call to the model, and what is made of its reply. */
import { head, oneLine, plural, tail } from '../../../core/text'
import commitPrompt from '../prompts/commit.md'
import mergePrompt from '../prompts/merge.md'
import rewritePrompt from '../prompts/rewrite.md'
import { elisionTest, refuseDeletions, refuseElisions } from './elisions'
import { fenced, onlyCodeBlock } from './fences'
import { indentLike, isBlank, type LineRange, marginOf, replaceLines } from './lines'
import { applyPatch, parsePatch } from './patch'

const BYTES = { opening: 1200, above: 3500, below: 1800, target: 40_000, file: 100_000, changes: 24_000, history: 2000 }
const SMALLEST_SHARE = 400

export interface Request<Result> {
  system: string
  text: string
  /** Throws, with a message for the user, if the reply is of no use. */
  read(reply: string): Result
}

export interface Source {
  name: string
  language: string
  lines: string[]
}

const section = (heading: string, body: string, language?: string): string =>
  body.trim() ? `${heading}:\n${fenced(body, language)}` : ''

const join = (...parts: string[]): string => parts.filter(Boolean).join('\n\n')

function codeIn(reply: string): string[] {
  const code = onlyCodeBlock(reply)
  if (!code) throw new Error(`The model proposed no edit. ${oneLine(reply, 400)}`.trim())
  return code
}

/** Asks for new text for some lines, and gives the whole file with it. */
export function rewriteRequest(source: Source, range: LineRange, task: string, problems: string[]): Request<string[]> {
  const { name, language, lines } = source
  const old = lines.slice(range.start, range.end)
  const target = old.join('\n')
  if (target.length > BYTES.target)
    throw new Error(
      `At most ${plural(BYTES.target, 'character')} can be edited in place. Select less, or ask in the chat.`,
    )
  const before = lines.slice(0, range.start).join('\n')
  const above = tail(before, BYTES.above)
  const opening = head(before.slice(0, before.length - above.length), BYTES.opening)
  const text = join(
    `File: ${name}`,
    section('The top of the file', opening, language),
    section('Just above the target', above, language),
    `The target, from line ${range.start + 1}:\n${fenced(target, language)}`,
    section('Just below the target', head(lines.slice(range.end).join('\n'), BYTES.below), language),
    section('Problems in the target', problems.join('\n')),
    `Task: ${task}`,
  )

  function read(reply: string): string[] {
    const code = codeIn(reply)
    const lostMargin = marginOf(code) === '' && marginOf(old) !== ''
    const after = replaceLines(lines, range, withBlankEnds(old, lostMargin ? indentLike(code, old) : code))
    refuseElisions(lines, after)
    return after
  }
  return { system: rewritePrompt, text, read }
}

/** Models drop the blank line at either end of what they rewrite, and the last is often the file's final line end. */
function withBlankEnds(old: string[], code: string[]): string[] {
  if (old.every(isBlank)) return code
  const lost = (index: number): string[] => (old.at(index) === '' && code.at(index) !== '' ? [''] : [])
  return [...lost(0), ...code, ...lost(-1)]
}

/** Asks where a code block goes, and gives the whole file with it. */
export function mergeRequest({ name, language, lines }: Source, block: string[]): Request<string[]> {
  const file = lines.join('\n')
  if (file.length > BYTES.file) {
    throw new Error(
      `${name} is too long for the model to find where this goes. Select the lines that it replaces, or use Insert.`,
    )
  }
  function read(reply: string): string[] {
    const after = applyPatch(lines, parsePatch(codeIn(reply)))
    if (!after)
      throw new Error(`The model found no clear place for this in ${name}. Select the lines that it replaces.`)
    refuseElisions(lines, after)
    if (block.some(elisionTest(lines))) refuseDeletions(lines, after)
    return after
  }
  const text = join(section(`The file ${name}`, file, language), section('The snippet', block.join('\n'), language))
  return { system: mergePrompt, text, read }
}

export function commitRequest(changes: string, history: string, draft: string): Request<string> {
  const text = join(
    section('Recent commit messages', head(history, BYTES.history)),
    section('What the author has typed so far', head(draft, BYTES.history)),
    section('The changes', shorten(changes), 'diff'),
  )
  function read(reply: string): string {
    const message = (reply.trimStart().startsWith('```') ? onlyCodeBlock(reply.trim())?.join('\n') : reply)?.trim()
    if (!message) throw new Error('The model wrote no commit message.')
    return message
  }
  return { system: commitPrompt, text, read }
}

/** Shares the space between the files, so that one lock file cannot crowd out the rest. */
function shorten(changes: string): string {
  const files = changes.split(/^(?=diff --git |New files:$|Changed, but not shown:$)/m)
  const shown = files.slice(0, BYTES.changes / SMALLEST_SHARE)
  const sizes = shown.map((file) => Buffer.byteLength(file)).sort((a, b) => a - b)
  let [left, share] = [BYTES.changes, BYTES.changes]
  for (const [index, size] of sizes.entries()) {
    share = Math.floor(left / (sizes.length - index))
    if (size > share) break
    left -= size
  }
  const cut = shown.map((file) => (Buffer.byteLength(file) > share ? `${head(file, share)}\n[cut]\n` : file))
  return cut.join('') + (files.length > shown.length ? `[${plural(files.length - shown.length, 'more file')}]` : '')
}
