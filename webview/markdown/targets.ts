/** Decides what in a model's text may be a link. */
import { fileTarget, type LinkTarget } from '../controls/link'

const WEB_ADDRESS = /^(https?:\/\/|mailto:)/i
/** One letter before the colon is a Windows drive. */
const SCHEME = /^[a-z][a-z\d+.-]+:/i
/** Merely looking at a network share can send the user's credentials to it. */
const NETWORK_PATH = /^[\\/]{2}/
const POSITION = /(?::(\d+)(?:[:-]\d+)?|#L(\d+)(?:-L?\d+)?)$/
const FILE_NAME = /^([a-z]:)?[\p{L}\d_@~.\\/[\]-]*\.[a-z][a-z\d]{0,9}$/iu
const HOST_NAME = /^[\w.-]+\.(com|org|net|io|dev)(\/|$)/i

function splitPosition(text: string): { path: string; line?: number } {
  const match = POSITION.exec(text)
  return match ? { path: text.slice(0, match.index), line: Number(match[1] ?? match[2]) } : { path: text }
}

function decode(href: string): string {
  try {
    return decodeURIComponent(href)
  } catch {
    return href
  }
}

/** Web addresses and files only: `command:` and `vscode:` links could run code. */
export function hrefTarget(href: string): LinkTarget | undefined {
  if (WEB_ADDRESS.test(href)) return { type: 'openUrl', url: href }
  const { path: withAnchor, line } = splitPosition(decode(href).replace(/^file:\/\/(?=\/)/, ''))
  const path = withAnchor.replace(/#.*/, '')
  return path && !SCHEME.test(path) && !NETWORK_PATH.test(path) ? fileTarget({ path, line }) : undefined
}

/** Inline code is a path only with a folder or a line number, since `res.json` looks like a file too. */
export function codeTarget(code: string): LinkTarget | undefined {
  const { path, line } = splitPosition(code)
  if (!FILE_NAME.test(path) || HOST_NAME.test(path) || NETWORK_PATH.test(path)) return undefined
  return line !== undefined || /[\\/]/.test(path) ? fileTarget({ path, line }) : undefined
}
