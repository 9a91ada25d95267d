import * as vscode from 'vscode'
import { locate } from '../../core/paths'
import type { Trail } from '../../features/undo/trail'
import { realPath } from '../../node/real-path'
import type { SessionEvent } from '../../protocol/events'
import type { ChangedFile } from '../../protocol/sidebar'
import type { ChatView } from '../chat-view'
import type { Chats } from '../chats'

/** Changes that come faster than this, from typing or from the agent, are taken together. */
const BATCH_MS = 100

/** The changes of a view's chat which await review, kept up to date as anyone edits. */
export class PendingChanges implements vscode.Disposable {
  readonly files = new Map<string, Trail>()
  private readonly changed = new vscode.EventEmitter<void>()
  readonly onDidChange = this.changed.event
  private readonly stale = new Set<string>()
  private readonly listeners: vscode.Disposable
  private timer?: NodeJS.Timeout
  private refreshing: Promise<void> = Promise.resolve()

  constructor(
    chats: Chats,
    private readonly view: Pick<ChatView, 'chat' | 'onDidSwitch'>,
  ) {
    const touch = ({ uri }: { uri: vscode.Uri }): void => {
      if (uri.scheme === 'file' && this.paths.length > 0) this.invalidate([realPath(uri.fsPath)], BATCH_MS)
    }
    const everything = (): void => this.invalidate([...this.files.keys(), ...this.paths])
    this.listeners = vscode.Disposable.from(
      view.onDidSwitch(everything),
      chats.onEvents(({ chat, events }) => {
        if (chat !== view.chat) return
        if (events.some(({ type }) => ['redo', 'kept', 'rewind'].includes(type))) everything()
        else this.invalidate(events.flatMap(changedPaths), BATCH_MS)
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => touch(document)),
      vscode.workspace.onDidOpenTextDocument(touch),
      vscode.workspace.onDidDeleteFiles(everything),
      vscode.workspace.onDidRenameFiles(everything),
      vscode.window.onDidChangeWindowState(({ focused }) => focused && everything()),
    )
  }

  of({ uri }: vscode.TextDocument): { path: string; trail: Trail } | undefined {
    const path = uri.scheme === 'file' && this.files.size > 0 ? realPath(uri.fsPath) : ''
    const trail = this.files.get(path)
    return trail && { path, trail }
  }

  summary(): ChangedFile[] {
    const roots = this.view.chat?.workspace.roots
    if (!roots) return []
    const [first, ...others] = roots
    const real = [realPath(first), ...others.map(realPath)] as const
    return [...this.files]
      .map(
        ([path, { state, marks, originalMode }]): ChangedFile => ({
          location: locate(real, path),
          kind: !state ? 'deleted' : originalMode === undefined ? 'added' : 'modified',
          added: marks.reduce((sum, { start, end }) => sum + end - start, 0),
          removed: marks.reduce((sum, { old }) => sum + old.length, 0),
        }),
      )
      .sort((a, b) => (a.location.label < b.location.label ? -1 : 1))
  }

  dispose(): void {
    clearTimeout(this.timer)
    this.listeners.dispose()
    this.changed.dispose()
  }

  private get paths(): string[] {
    return this.view.chat?.session.undo.paths() ?? []
  }

  private invalidate(paths: string[], delayMs = 0): void {
    for (const path of paths) this.stale.add(path)
    if (paths.length === 0 || (delayMs > 0 && this.timer)) return
    clearTimeout(this.timer)
    this.timer = setTimeout(() => {
      this.timer = undefined
      this.refreshing = this.refreshing.then(() => this.refresh())
    }, delayMs)
  }

  private async refresh(): Promise<void> {
    let differs = false
    for (const path of this.stale) {
      this.stale.delete(path)
      // A file whose copies are gone cannot be reviewed. Undoing it gives the reason.
      const trail = await this.view.chat?.session.undo.review(path).catch(() => undefined)
      if (trail) this.files.set(path, trail)
      differs = trail !== undefined || this.files.delete(path) || differs
    }
    if (differs) this.changed.fire()
  }
}

function changedPaths(event: SessionEvent): string[] {
  if (event.type === 'child') return changedPaths(event.entry)
  return event.type === 'changed' ? event.files.map(({ path }) => path) : []
}
