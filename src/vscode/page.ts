import { randomUUID } from 'node:crypto'
import * as vscode from 'vscode'

/** Only the extension's own files can run or load, so nothing that a model writes can reach the network. */
export function showPage(webview: vscode.Webview, extensionUri: vscode.Uri): void {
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
