import * as vscode from 'vscode'
import { realPath } from '../../node/real-path'
import type { View } from '../../protocol/steps'
import type { Chats } from '../chats'
import { reportingErrors } from '../errors'
import type { Views } from '../views'
import { editsTo, type Proposal, type Proposals } from './proposals'
import { toLines } from './text/lines'
import { applyPatch, isClipped, parsePatch } from './text/patch'

type Diff = Extract<View, { type: 'diff' }>

/** Shows each question about an edit as a proposal, for as long as it waits. No file is opened for it. */
export function proposeQuestions(chats: Chats, views: Views, proposals: Proposals): vscode.Disposable {
  const update = reportingErrors(() => {
    const asked = chats.topLevel.flatMap(({ chat, session }) =>
      chat.questions.flatMap((question) =>
        question.kind === 'permission' && question.view?.type === 'diff'
          ? { id: question.id, diff: question.view, session }
          : [],
      ),
    )
    for (const { id, question } of proposals.all)
      if (question && !asked.some((each) => each.id === id)) proposals.remove(id)
    for (const { id, diff, session } of asked) {
      const document = proposals.get(id) ? undefined : openDocument(diff.location.path)
      if (document)
        proposals.add(toProposal(id, document, diff, (kind) => session.send({ type: 'answer', id, answer: { kind } })))
    }
  })
  return vscode.Disposable.from(
    chats.onEvents(update),
    views.onDidChange(update),
    vscode.window.onDidChangeVisibleTextEditors(update),
  )
}

function openDocument(path: string): vscode.TextDocument | undefined {
  const real = realPath(path)
  return vscode.window.visibleTextEditors
    .map(({ document }) => document)
    .find(({ uri }) => uri.scheme === 'file' && realPath(uri.fsPath) === real)
}

function toProposal(
  id: string,
  document: vscode.TextDocument,
  { patch, location }: Diff,
  answer: (kind: 'allow' | 'deny') => void,
): Proposal {
  const lines = toLines(patch)
  // Part of a patch would show less than what the user is about to allow.
  const after = isClipped(lines) ? undefined : applyPatch(toLines(document.getText()), parsePatch(lines))
  const unplaced = after ? undefined : { patch, line: (location.line ?? 1) - 1 }
  return { id, document, edits: after ? editsTo(document, after) : [], question: { answer, unplaced } }
}
