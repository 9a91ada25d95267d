import { randomBytes } from 'node:crypto'
import { readdirSync } from 'node:fs'
import { expect, onTestFinished } from 'vitest'
import { shareId } from '../../src/core/share-api'
import { startShareServer } from '../../src/share-server'
import { parseOptions } from '../../src/share-server/options'
import { tempProject } from './files'

export const transcript = (text = 'Hello.', parts = [{ type: 'reply', depth: 0, text }]) => ({
  version: 1,
  title: 'A chat',
  redacted: { secrets: 0, paths: 0 },
  parts,
})

export const newToken = () => randomBytes(32).toString('base64url')

/** A real share server on loopback, started with these options. */
export async function serveShares(args = [], folder = tempProject().root) {
  const faults = []
  const options = parseOptions(['--port', '0', '--data', folder, ...args], {})
  const server = await startShareServer(options, (fault) => faults.push(fault))
  let closing: Promise<void> | undefined
  const close = () => (closing ??= server.close())
  onTestFinished(async () => {
    await close()
    expect(faults).toEqual([])
  })
  const send = (method, token, { body, id = shareId(token), headers } = {}) =>
    fetch(`${server.url}/api/shares/${id}`, {
      method,
      body: typeof body === 'object' ? JSON.stringify(body) : body,
      headers: { 'share-token': token, 'content-type': 'application/json', ...headers },
    })
  return {
    ...{ url: server.url, folder, close, send },
    put: (token, body = transcript(), headers = {}) => send('PUT', token, { body, headers }),
    view: (token) => fetch(`${server.url}/s/${shareId(token)}`),
    files: () => readdirSync(folder),
  }
}
