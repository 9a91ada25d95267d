/** Builds the real bundle, and serves it in a page like the one that VS Code gives it. */
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { extname, join, relative } from 'node:path'
import { build } from 'esbuild'
import { WEBVIEW_OPTIONS } from '../../scripts/webview-options.mjs'

const ROOT = join(__dirname, '../..')
const CSP = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src data:"
const TYPES: Record<string, string> = { '': 'text/html', '.js': 'text/javascript', '.css': 'text/css' }

const PAGE = `<!doctype html>
<html lang="en">
  <head><meta charset="utf-8"><title>Tiller</title><link rel="stylesheet" href="/webview.css"></head>
  <body><div id="root"></div><script type="module" src="/webview.js"></script></body>
</html>`

export interface Site {
  url: string
  /** By path. */
  files: Map<string, Buffer>
  close(): void
}

export async function startSite(): Promise<Site> {
  const { outputFiles } = await build({ ...WEBVIEW_OPTIONS, absWorkingDir: ROOT, outdir: ROOT, write: false })
  const files = new Map<string, Buffer>([['/', Buffer.from(PAGE)]])
  for (const { path, contents } of outputFiles) {
    files.set(`/${relative(ROOT, path).replaceAll('\\', '/')}`, Buffer.from(contents))
  }

  const server = createServer((request, response) => {
    const path = request.url?.split('?')[0] ?? '/'
    const headers = { 'content-type': TYPES[extname(path)] ?? 'font/ttf', 'content-security-policy': CSP }
    response.writeHead(files.has(path) ? 200 : 404, headers).end(files.get(path))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address() as AddressInfo
  return { url: `http://127.0.0.1:${port}`, files, close: () => server.close().closeAllConnections() }
}
