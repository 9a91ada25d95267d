import { randomUUID } from 'node:crypto'
import * as vscode from 'vscode'
import { applyEdits, type Edit, editsBetween, follow, rebase, type TextChange } from './text/edits'
import { toLines } from './text/lines'

/** An edit that waits for the user. The document is as it was until they apply it. */
export interface Proposal {
  id: string
  document: vscode.TextDocument
  edits: Edit[]
  /** When the agent is asking. It makes the edit itself, once allowed, and `edits` only show it. */
  question?: {
    answer(kind: 'allow' | 'deny'): void
    /** In place of `edits`, when the patch cannot be laid over the document. */
    unplaced?: { patch: string; line: number }
  }
}

export const editsTo = (document: vscode.TextDocument, lines: string[], before = document.getText()): Edit[] =>
  editsBetween(before, lines.join(document.eol === vscode.EndOfLine.CRLF ? '\r\n' : '\n'))

/** The document as it would be, unless the lines in question have changed. */
export const proposedText = ({ document, edits }: Proposal): string | undefined => applyEdits(edits, document.getText())

/** The lines that an edit replaces, without the last line end. */
export function rangeOfEdit(document: vscode.TextDocument, { start, end }: Edit): vscode.Range {
  const last = document.positionAt(Math.max(start, end - 1)).line
  return new vscode.Range(document.positionAt(start).with({ character: 0 }), document.lineAt(last).range.end)
}

export function rangeOf({ document, edits, question }: Proposal): vscode.Range {
  const ranges = (rebase(edits, document.getText()) ?? edits).map((edit) => rangeOfEdit(document, edit))
  if (ranges.length > 0) return ranges.reduce((all, range) => all.union(range))
  return document.lineAt(Math.min(question?.unplaced?.line ?? 0, document.lineCount - 1)).range
}

const followAll = (edits: Edit[], changes: readonly TextChange[]): Edit[] =>
  edits.map((edit) => changes.reduce(follow, edit))

/** The proposals that are waiting, kept in step with their documents. */
export class Proposals implements vscode.Disposable {
  private readonly waiting = new Map<string, Proposal>()
  private readonly changed = new vscode.EventEmitter<void>()
  readonly onDidChange = this.changed.event
  private readonly listeners = vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      const affected = this.of(document)
      for (const proposal of affected) proposal.edits = followAll(proposal.edits, contentChanges)
      if (affected.length > 0) this.changed.fire()
    }),
    vscode.workspace.onDidCloseTextDocument((document) => {
      // A change of language is also announced as a close.
      if (document.isClosed) for (const { id } of this.of(document)) this.remove(id)
    }),
  )

  get all(): Proposal[] {
    return [...this.waiting.values()]
  }

  get(id: string): Proposal | undefined {
    return this.waiting.get(id)
  }

  of(document: vscode.TextDocument): Proposal[] {
    return this.all.filter((proposal) => proposal.document === document)
  }

  /** Proposes the lines that `rewrite` makes of the document's. The user may go on typing meanwhile. */
  async propose(
    document: vscode.TextDocument,
    rewrite: (lines: string[]) => Promise<string[] | undefined>,
  ): Promise<Proposal | undefined> {
    const before = document.getText()
    const typed: TextChange[] = []
    const listener = vscode.workspace.onDidChangeTextDocument((event) => {
      if (event.document === document) typed.push(...event.contentChanges)
    })
    const after = await rewrite(toLines(before)).finally(() => listener.dispose())
    if (!after || document.isClosed) return undefined
    const edits = followAll(editsTo(document, after, before), typed)
    if (edits.length === 0) return void vscode.window.showInformationMessage('That would change nothing.')

    const proposal = { id: randomUUID(), document, edits }
    // A second try at the same lines takes the place of the first.
    for (const earlier of this.of(document))
      if (!earlier.question && rangeOf(earlier).intersection(rangeOf(proposal))) this.remove(earlier.id)
    this.add(proposal)
    return proposal
  }

  add(proposal: Proposal): void {
    this.waiting.set(proposal.id, proposal)
    this.changed.fire()
  }

  remove(id: string): void {
    if (this.waiting.delete(id)) this.changed.fire()
  }

  dispose(): void {
    this.listeners.dispose()
    this.changed.dispose()
  }
}
