import { randomUUID } from 'node:crypto'
import * as vscode from 'vscode'
import type { FromWebview, ToWebview } from '../protocol/sidebar'

type Frame = vscode.WebviewView | vscode.WebviewPanel

/** The line to a webview's page, which VS Code unloads whenever it is hidden. */
export class Page {
  /** It is loaded and listening. */
  isReady = false
  private frame?: Frame
  private readonly held: ToWebview[] = []
  private readonly sent = new Map<ToWebview['type'], string>()

  constructor(private readonly receive: (message: FromWebview) => void) {}

  get isVisible(): boolean {
    return this.frame?.visible === true
  }

  attach(frame: Frame, onDidChangeVisibility: vscode.Event<unknown>, extensionUri: vscode.Uri): void {
    this.frame = frame
    frame.webview.onDidReceiveMessage((message: FromWebview) => {
      if (message.type === 'ready') {
        this.isReady = true
        this.sent.clear()
      }
      this.receive(message)
    })
    onDidChangeVisibility(() => {
      this.isReady &&= frame.visible
    })
    frame.onDidDispose(() => Object.assign(this, { frame: undefined, isReady: false }))
    load(frame.webview, extensionUri)
  }

  post(message: ToWebview): void {
    if (this.isReady) void this.frame?.webview.postMessage(message)
  }

  postIfChanged(message: ToWebview): void {
    const json = JSON.stringify(message)
    if (json !== this.sent.get(message.type)) this.post(message)
    this.sent.set(message.type, json)
  }

  /** For what must not be lost while the page is hidden. It waits for `postHeld`. */
  postWhenReady(message: ToWebview): void {
    if (this.isReady) this.post(message)
    else this.held.push(message)
  }

  postHeld(): void {
    for (const message of this.held.splice(0)) this.post(message)
  }
}

/** Only the extension's own files can run or load, so nothing that a model writes can reach the network. */
function load(webview: vscode.Webview, extensionUri: vscode.Uri): void {
  const dist = vscode.Uri.joinPath(extensionUri, 'dist')
  const url = (file: string): vscode.Uri => webview.asWebviewUri(vscode.Uri.joinPath(dist, file))
  const own = webview.cspSource
  const nonce = randomUUID()
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] }
  webview.html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-${nonce}' 'strict-dynamic'; style-src ${own}; font-src ${own}; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Tiller</title>
<link rel="stylesheet" href="${url('webview.css')}">
</head>
<body>
<div id="root"></div>
<script type="module" nonce="${nonce}" src="${url('webview.js')}"></script>
</body>
</html>`
}
