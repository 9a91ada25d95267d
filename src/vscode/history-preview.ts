import { randomUUID } from 'node:crypto'
import * as vscode from 'vscode'
import type { Excerpt, Hit } from '../node/history'
import type { SessionStore } from '../node/session-store'

const SCHEME = 'tiller-history'
const REACH = 10

/** Shows what came before and after a hit, as a read-only document of plain text. */
export async function previewHit(store: SessionStore, { id, title, number, snippet }: Hit): Promise<void> {
  const { readAround } = await import('../node/history')
  const { passages } = await readAround(store, id, number, REACH)
  const text = asText(passages)
  const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${title.replace(/[\\/]/g, ' ')}.txt`, query: randomUUID() })
  const isOwn = (other: vscode.Uri): boolean => other.query === uri.query
  const registration = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: (asked) => (isOwn(asked) ? text : undefined),
    }),
    vscode.workspace.onDidCloseTextDocument((closed) => isOwn(closed.uri) && registration.dispose()),
  )

  const document = await vscode.workspace.openTextDocument(uri)
  const start = asText(passages.filter((passage) => passage.number < number)).length
  const match = text.indexOf(snippet.replace(/^…/, '').slice(0, 20), start)
  const { range } = document.lineAt(document.positionAt(Math.max(start, match)))
  await vscode.window.showTextDocument(document, { selection: range })
}

const asText = (passages: Excerpt['passages']): string =>
  passages.map(({ heading, text }) => `── ${heading} ──\n${text}\n\n`).join('')
