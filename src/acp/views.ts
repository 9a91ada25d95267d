/** What a step opens to, as the content of a tool call. Clients render its text as Markdown. */
import type { ToolCallContent } from '@agentclientprotocol/sdk'
import { applyPatch } from 'diff'
import { decode } from '../core/encoding'
import { readText } from '../core/files'
import type { Workspace } from '../core/workspace'
import type { Versions } from '../features/undo/versions'
import type { FileChange, Version } from '../protocol/entries'
import { revealHidden } from '../protocol/hidden'
import type { View } from '../protocol/steps'
import { toLf } from '../tools/editing/line-ends'

/** For a larger file, the patch is sent in place of both whole texts. */
const MAX_DIFF_CHARACTERS = 2_000_000
/** A patch says so where it leaves out lines, or the end of a long one. */
const CLIPPED = /^\\|^.{1998,}…$/m

export const prose = (text: string): ToolCallContent => ({ type: 'content', content: { type: 'text', text } })

/** The fence is longer than any in the text, which therefore stays text. */
export function fenced(text: string, language = ''): ToolCallContent {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = '`'.repeat(longest + 1)
  return prose(`${fence}${language}\n${text.trimEnd()}\n${fence}`)
}

/** For what the user is asked about, which must not look like something else. */
export function revealed(shown: ToolCallContent): ToolCallContent {
  const reveal = (text: string): string => revealHidden(toLf(text))
  if (shown.type === 'diff')
    return { ...shown, oldText: shown.oldText && reveal(shown.oldText), newText: reveal(shown.newText) }
  return shown.type === 'content' && shown.content.type === 'text' ? prose(reveal(shown.content.text)) : shown
}

export function contentOf(view: View | undefined): ToolCallContent[] {
  switch (view?.type) {
    case 'text':
      return [fenced(view.text)]
    case 'diff':
      return [fenced(view.patch, 'diff')]
    case 'terminal':
      return [
        fenced(
          [`$ ${revealHidden(view.command)}`, view.output, view.file && `The whole output is in ${view.file}`]
            .filter(Boolean)
            .join('\n'),
        ),
      ]
    case 'locations': {
      const lines = view.locations.map(({ label, line, text }) => [label, line, text].filter(Boolean).join(':'))
      return [fenced([...lines, ...(view.omitted > 0 ? [`and ${view.omitted} more`] : [])].join('\n'))]
    }
    default:
      return []
  }
}

export function diffOf(path: string, oldText: string | undefined, newText: string): ToolCallContent | undefined {
  const fits = (oldText?.length ?? 0) + newText.length <= MAX_DIFF_CHARACTERS
  return fits ? { type: 'diff', path, oldText: oldText ?? null, newText } : undefined
}

/** From the copies that undo keeps, if it still does. */
export async function recordedDiff(
  path: string,
  { before, after }: FileChange,
  versions: Versions,
): Promise<ToolCallContent | undefined> {
  async function textOf(version: Version | undefined): Promise<string | undefined> {
    const state = versions.load(version)
    return state && (await decode(state.bytes))?.text
  }
  return Promise.all([textOf(before), textOf(after)]).then(
    ([oldText, newText = '']) => diffOf(path, oldText, newText),
    () => undefined,
  )
}

/** What the user is asked to allow. An edit has not been made yet, so its patch is tried on the file's text. */
export async function previewOf(view: View | undefined, workspace: Workspace): Promise<ToolCallContent[]> {
  if (view?.type !== 'diff' || CLIPPED.test(view.patch)) return contentOf(view)
  try {
    const { path } = view.location
    const file = await readText(workspace, path)
    const oldText = file && toLf(file.text)
    const newText = applyPatch(oldText ?? '', `${view.patch}\n`)
    const diff = newText !== false && diffOf(path, oldText, newText)
    return diff ? [diff] : contentOf(view)
  } catch {
    return contentOf(view)
  }
}
