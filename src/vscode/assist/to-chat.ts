/** Add to Tiller and Explain with Tiller. */
import { dirname } from 'node:path'
import * as vscode from 'vscode'
import { shortPath } from '../../core/paths'
import { plural, tail } from '../../core/text'
import type { Workspace } from '../../core/workspace'
import { mentionOf } from '../../features/mentions/names'
import type { Attachment } from '../../protocol/entries'
import type { ChatView } from '../chat-view'
import type { Configuration } from '../configuration'
import { rangeAttachment } from '../selection'
import { openFolders } from '../workspace'
import { ensureModel, maySend } from './asking'
import { activeEditor } from './editors'
import explainPrompt from './prompts/explain.md'

const MAX_TERMINAL_BYTES = 50_000

export type ToChatActions = Record<'explain' | 'addSelection' | 'addTerminalSelection', () => Promise<void>> & {
  /** The explorer passes the item that was clicked, and then all that are selected. */
  addFiles(clicked?: vscode.Uri, selected?: vscode.Uri[]): Promise<void>
}

const rootsFor = (path: string): Workspace['roots'] => openFolders() ?? [dirname(path)]

export function toChatActions(configuration: Configuration, view: ChatView): ToChatActions {
  async function attach(
    document: vscode.TextDocument,
    ranges: readonly vscode.Range[],
  ): Promise<Attachment[] | undefined> {
    const attachments = ranges.map((range) => rangeAttachment(rootsFor(document.fileName), document, range))
    return (await maySend(configuration, document)) ? attachments : undefined
  }

  /** A file goes as a mention, which is read when the message is sent, under the permission rules. */
  async function addFiles(clicked?: vscode.Uri, selected?: vscode.Uri[]): Promise<void> {
    const uris = selected?.length ? selected : [clicked ?? activeEditor().document.uri]
    const mentions = uris.map(async (uri) => {
      const isFolder = (await vscode.workspace.fs.stat(uri)).type & vscode.FileType.Directory
      return mentionOf(shortPath(rootsFor(uri.fsPath), uri.fsPath) + (isFolder ? '/' : ''))
    })
    await view.compose({ text: `${(await Promise.all(mentions)).join(' ')} ` })
  }

  return {
    addFiles,

    async addSelection(): Promise<void> {
      const editor = activeEditor()
      const { document, selections } = editor
      const ranges = selections.filter(({ isEmpty }) => !isEmpty)
      if (ranges.length === 0 && document.uri.scheme === 'file') return addFiles(document.uri)
      const everything = document.validateRange(new vscode.Range(0, 0, document.lineCount, 0))
      const attachments = await attach(document, ranges.length > 0 ? ranges : [everything])
      if (!attachments) return
      // The composer offers whatever is selected, which would now be there twice.
      editor.selection = new vscode.Selection(editor.selection.active, editor.selection.active)
      await view.compose({ attachments })
    },

    async addTerminalSelection(): Promise<void> {
      const text = tail((await terminalSelection()).trimEnd(), MAX_TERMINAL_BYTES)
      if (!text) throw new Error('Select some text in the terminal first.')
      await view.compose({ attachments: [{ label: `Terminal, ${plural(text.split('\n').length, 'line')}`, text }] })
    },

    async explain(): Promise<void> {
      const { document, selection } = activeEditor()
      if (selection.isEmpty) throw new Error('Select the code to explain first.')
      const attachments = (await ensureModel(configuration)) && (await attach(document, [selection]))
      if (!attachments) return
      view.leaveDemo()
      view.active().session.send({ type: 'prompt', prompt: { text: explainPrompt.trim(), attachments } })
      await view.compose()
    },
  }
}

async function terminalSelection(): Promise<string> {
  const terminal = vscode.window.activeTerminal
  if (!terminal) return ''
  // Not yet in the stable API, but it spares the clipboard, of which only text can be put back.
  if ('selection' in terminal) return typeof terminal.selection === 'string' ? terminal.selection : ''
  const { clipboard } = vscode.env
  const held = await clipboard.readText()
  try {
    await clipboard.writeText('')
    await vscode.commands.executeCommand('workbench.action.terminal.copySelection')
    return await clipboard.readText()
  } finally {
    await clipboard.writeText(held)
  }
}
