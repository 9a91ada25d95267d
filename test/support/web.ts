/** A web site and a real searx, both on loopback. */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { load } from 'js-yaml'
import { vi } from 'vitest'

/** `pages` maps a path to its HTML, or to `(response, request) => void`. It stays live. */
export async function startSite(pages = {}) {
  const requests = []
  const server = createServer((request, response) => {
    requests.push(request)
    const page = pages[new URL(request.url, 'http://site').pathname] ?? serve('', 'text/plain', {}, 404)
    ;(typeof page === 'string' ? serve(page, 'text/html') : page)(response, request)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address()
  const host = `127.0.0.1:${port}`
  return { pages, requests, port, host, url: `http://${host}`, close: () => server.close().closeAllConnections() }
}

export const serve =
  (body, type, headers = {}, status = 200) =>
  (response) =>
    void response.writeHead(status, { ...(type && { 'content-type': type }), ...headers }).end(body)

export const redirect = (location) => serve('', '', { location }, 302)

/** Its one engine asks `engineUrl`, which answers `{ hits: [{ url, title, text }] }`. */
export async function startSearx(program, engineUrl) {
  const { port, url, close } = await startSite()
  close()
  const example = load(readFileSync('/usr/share/doc/searx/examples/settings.yml', 'utf8'), { json: true })
  const engine = {
    ...{ name: 'local', shortcut: 'local', engine: 'json_engine', categories: 'general' },
    ...{ search_url: `${engineUrl}?q={query}`, enable_http: true, timeout: 20 },
    ...{ results_query: 'hits', url_query: 'url', title_query: 'title', content_query: 'text' },
  }
  const server = { ...example.server, port, bind_address: '127.0.0.1', secret_key: 'only-for-tests' }
  const folder = mkdtempSync(join(tmpdir(), 'tiller-searx-'))
  const settings = join(folder, 'settings.yml')
  writeFileSync(settings, JSON.stringify({ ...example, server, engines: [engine] }))

  const env = { PATH: process.env.PATH, TMPDIR: folder, SEARX_SETTINGS_PATH: settings }
  const child = spawn(program, { env, stdio: ['ignore', 'ignore', 'pipe'] })
  const exited = once(child, 'exit')
  let log = ''
  child.stderr.on('data', (chunk) => {
    log += chunk
  })
  async function stop() {
    child.kill()
    await exited
    rmSync(folder, { recursive: true, force: true })
  }
  await vi
    .waitFor(() => fetch(`${url}/robots.txt`), { timeout: 40_000, interval: 100 })
    .catch(async () => {
      await stop()
      throw new Error(`searx did not start:\n${log}`)
    })
  return { url, stop }
}
