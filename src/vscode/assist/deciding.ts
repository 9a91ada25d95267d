/** Apply edit, Preview and Discard. */
import { basename } from 'node:path'
import * as vscode from 'vscode'
import type { Snapshots } from '../review/snapshots'
import { minimalEdit } from '../workspace/buffers'
import { requireTrust } from './editors'
import { type Proposal, type Proposals, proposedText, rangeOf } from './proposals'

/** Starts the side's name in a preview's address, and the proposal's id follows. */
const SIDE = 'proposal-'
const OUTDATED = 'These lines have changed. Undo that, or ask Tiller again.'

/** A button passes the proposal's id. A key or a menu means the one nearest to the cursor. */
export type DecidingActions = Record<'applyEdit' | 'previewEdit' | 'discardEdit', (id?: unknown) => Promise<void>>

const previewedIn = ({ query }: vscode.Uri): string | undefined =>
  query.startsWith(SIDE) ? query.slice(SIDE.length) : undefined

function nearest(proposals: Proposals): Proposal | undefined {
  const editor = vscode.window.activeTextEditor
  if (!editor) return undefined
  const previewed = previewedIn(editor.document.uri)
  if (previewed) return proposals.get(previewed)
  const { line } = editor.selection.active
  const distance = ({ start, end }: vscode.Range): number => Math.max(start.line - line, line - end.line, 0)
  return proposals.of(editor.document).sort((a, b) => distance(rangeOf(a)) - distance(rangeOf(b)))[0]
}

export function decidingActions(proposals: Proposals, snapshots: Snapshots): DecidingActions {
  function chosen(id: unknown): Proposal {
    const proposal = typeof id === 'string' ? proposals.get(id) : nearest(proposals)
    if (!proposal) throw new Error('No proposed edit is waiting here.')
    return proposal
  }

  function textOf(proposal: Proposal): string {
    const text = proposedText(proposal)
    if (text === undefined) throw new Error(OUTDATED)
    return text
  }

  return {
    async applyEdit(id): Promise<void> {
      requireTrust()
      const proposal = chosen(id)
      const text = textOf(proposal)
      if (proposal.question) return proposal.question.answer('allow')
      // One workspace edit is one undo step, and VS Code refuses it if the user has typed in the meantime.
      if (!(await vscode.workspace.applyEdit(minimalEdit(proposal.document, text))))
        throw new Error('The edit was not applied: the file is read-only, or it changed just now.')
      proposals.remove(proposal.id)
    },

    async previewEdit(given): Promise<void> {
      const proposal = chosen(given)
      const { id, document, question } = proposal
      const patch = question?.unplaced?.patch
      if (patch)
        return void (await vscode.window.showTextDocument(
          snapshots.set(`${document.fileName}.diff`, SIDE + id, () => patch),
        ))
      textOf(proposal)
      const proposed = snapshots.set(document.fileName, SIDE + id, () => {
        const waiting = proposals.get(id)
        return waiting && (proposedText(waiting) ?? waiting.document.getText())
      })
      const title = `${basename(document.fileName)} (Proposed Edit)`
      await vscode.commands.executeCommand('vscode.diff', document.uri, proposed, title, { preview: false })
    },

    async discardEdit(id): Promise<void> {
      const proposal = chosen(id)
      if (proposal.question) proposal.question.answer('deny')
      else proposals.remove(proposal.id)
    },
  }
}

/** Keeps previews current, closes those whose proposal has gone, and tells the keys whether one is waiting. */
export function trackDecisions(proposals: Proposals, snapshots: Snapshots): vscode.Disposable {
  const setContext = (): unknown =>
    vscode.commands.executeCommand('setContext', 'tiller.hasProposal', nearest(proposals) !== undefined)

  function isOver({ input }: vscode.Tab): boolean {
    const uri =
      input instanceof vscode.TabInputTextDiff ? input.modified : input instanceof vscode.TabInputText && input.uri
    const id = uri && previewedIn(uri)
    return id ? !proposals.get(id) : false
  }

  return vscode.Disposable.from(
    // There is briefly no editor on the way to a preview, and a key pressed then must still count.
    vscode.window.onDidChangeActiveTextEditor((editor) => editor && setContext()),
    proposals.onDidChange(() => {
      setContext()
      for (const { id } of proposals.all) snapshots.refresh(SIDE + id)
      const over = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter(isOver)
      if (over.length > 0) void vscode.window.tabGroups.close(over, true)
    }),
  )
}
