/** What the user can do with the agent's changes. */
import { basename } from 'node:path'
import * as vscode from 'vscode'
import type { HunkTarget } from '../../features/undo'
import { readState, statFile } from '../../features/undo/file-state'
import { without } from '../../features/undo/trail'
import { realPath } from '../../node/real-path'
import type { OpenChat } from '../open-chat'
import type { HunkAddress } from './hunks'
import { showLeft } from './report'
import { editMessage, type Rewinding, rewind } from './rewind'

/** Each chat has its own idea of a file's original, so its id follows. */
export const ORIGINAL = 'original'

/** A file is named by its path, by the address that a menu passes, or else is the active editor's. */
type FileAction = (file?: string | vscode.Uri) => Promise<void>
type HunkAction = (...address: Partial<HunkAddress>) => Promise<void>

export type ReviewActions = Record<'diff' | 'keepAll' | 'undoAll' | 'undoTurn' | 'redo', () => Promise<void>> &
  Record<'diffFile' | 'keepFile' | 'undoFile', FileAction> &
  Record<'keepHunk' | 'undoHunk', HunkAction> &
  Record<'rewind' | 'editMessage', (messageId: string) => Promise<void>>

export function reviewActions(context: Rewinding): ReviewActions {
  const { pending } = context.view
  const chat = (): OpenChat => context.view.active()
  const undo = async (path?: string, hunk?: HunkTarget): Promise<void> =>
    void showLeft(chat(), await chat().session.undo.discard(path, hunk))

  function pathOf(file: string | vscode.Uri | undefined = vscode.window.activeTextEditor?.document.uri): string {
    const path = typeof file === 'string' ? file : file && realPath(file.fsPath)
    if (!path || !pending.files.has(path)) throw new Error("This file has no changes of Tiller's to review.")
    return path
  }

  /** The hunk that a button named, or else the one nearest to the cursor. */
  function hunkAt(...[file, start, end]: Partial<HunkAddress>): [string, HunkTarget] {
    const path = pathOf(file)
    const { state, marks = [] } = pending.files.get(path) ?? {}
    const line = vscode.window.activeTextEditor?.selection.active.line ?? 0
    const distance = (mark: HunkTarget['mark']): number => Math.max(mark.start - line, line + 1 - mark.end, 0)
    const mark = file
      ? marks.find((each) => each.start === start && each.end === end)
      : marks.toSorted((a, b) => distance(a) - distance(b))[0]
    if (!mark) throw new Error('The file has changed since. Try again.')
    return [path, { state, mark }]
  }

  function sides(path: string): [file: vscode.Uri, before: vscode.Uri, after: vscode.Uri] {
    const original = (): Uint8Array | undefined => {
      const trail = pending.files.get(path)
      return trail ? without(trail, trail.marks).state?.bytes : readIfThere(path)
    }
    const file = vscode.Uri.file(path)
    const after = pending.files.get(path)?.state ? file : context.snapshots.set(path, 'deleted', () => undefined)
    return [file, context.snapshots.set(path, `${ORIGINAL}-${chat().session.id}`, original), after]
  }

  return {
    async diff(): Promise<void> {
      const paths = pending.summary().map(({ location }) => location.path)
      if (paths.length === 0) void vscode.window.showInformationMessage('There are no changes to review.')
      else await vscode.commands.executeCommand('vscode.changes', "Tiller's Changes", paths.map(sides))
    },
    async diffFile(file): Promise<void> {
      const path = pathOf(file)
      const [, before, after] = sides(path)
      await vscode.commands.executeCommand('vscode.diff', before, after, `${basename(path)} (Tiller's Changes)`)
    },
    keepAll: () => chat().session.undo.keep(),
    keepFile: (file) => chat().session.undo.keep(pathOf(file)),
    keepHunk: (...address) => chat().session.undo.keep(...hunkAt(...address)),
    undoAll: () => undo(),
    undoFile: (file) => undo(pathOf(file)),
    async undoHunk(...address): Promise<void> {
      const [path, hunk] = hunkAt(...address)
      const options = { modal: true, detail: 'You have edited these lines since Tiller did. Redo brings them back.' }
      if (hunk.mark.conflict && !(await vscode.window.showWarningMessage('Undo your edits too?', options, 'Undo Both')))
        return
      await undo(path, hunk)
    },
    async undoTurn(): Promise<void> {
      const last = chat().session.undo.lastTurn()
      if (last) await rewind(context, chat(), last)
      else void vscode.window.showInformationMessage('There is no turn to undo.')
    },
    rewind: (messageId) => rewind(context, chat(), messageId),
    editMessage: (messageId) => editMessage(context, chat(), messageId),
    redo: async () => void showLeft(chat(), await chat().session.undo.redo()),
  }
}

/** Once a file's review is over, its open diff shows no difference. */
function readIfThere(path: string): Uint8Array | undefined {
  const stats = statFile(path)
  return stats && readState(path, stats).bytes
}
