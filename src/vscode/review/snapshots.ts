import * as vscode from 'vscode'
import { decode } from '../../core/encoding'
import { formatSize } from '../../core/text'

const SCHEME = 'tiller'

export type Content = () => Uint8Array | string | undefined | Promise<Uint8Array | undefined>

/** Read-only documents for the other side of a diff. */
export class Snapshots implements vscode.Disposable {
  private readonly contents = new Map<string, Content>()
  private readonly changed = new vscode.EventEmitter<vscode.Uri>()
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    onDidChange: this.changed.event,
    provideTextDocumentContent: async (uri) => asText(await this.contents.get(uri.toString())?.()),
  })

  /** Gives the address of the `side` of a file, such as "original". It keeps the path, and so the language. */
  set(path: string, side: string, content: Content): vscode.Uri {
    const uri = vscode.Uri.file(path).with({ scheme: SCHEME, query: side })
    this.contents.set(uri.toString(), content)
    this.changed.fire(uri)
    return uri
  }

  /** Has the open documents of the sides that start so ask for their content again. */
  refresh(side: string): void {
    for (const { uri } of vscode.workspace.textDocuments)
      if (uri.scheme === SCHEME && uri.query.startsWith(side)) this.changed.fire(uri)
  }

  dispose(): void {
    this.registration.dispose()
    this.changed.dispose()
  }
}

async function asText(content: Uint8Array | string | undefined): Promise<string> {
  if (!(content instanceof Uint8Array)) return content ?? ''
  return (await decode(content))?.text ?? `Binary file, ${formatSize(content.length)}`
}
