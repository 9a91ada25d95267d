import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { text as readAll } from 'node:stream/consumers'
import { isInside } from '../core/paths'
import type { Match, SearchQuery, SearchResult, Workspace } from '../core/workspace'

const MAX_MATCHES = 20_000
const MAX_WIDTH = 300

const WALK = ['--no-config', '--hidden', '--no-require-git', '--no-messages', '--null', '--glob=!.git']
const MATCH = [
  '--line-number',
  '--with-filename',
  '--crlf',
  '--engine=auto',
  '--column',
  '--max-columns=20000',
  '--max-columns-preview',
]

/** `unsaved` gives the buffers to search in place of their files. */
export function ripgrep(
  program: () => Promise<string>,
  realPath: Workspace['realPath'],
  unsaved?: () => Promise<Map<string, string>>,
): Pick<Workspace, 'listFiles' | 'search'> {
  /** Streams the records of the output, and ends ripgrep if the reader leaves early. */
  async function* run(
    args: string[],
    separator: string,
    signal?: AbortSignal,
    input?: string,
  ): AsyncGenerator<string[]> {
    const child = spawn(await program(), [...WALK, ...args], { signal, windowsHide: true })
    const finished = Promise.all([readAll(child.stderr), once(child, 'close')])
    finished.catch(() => undefined)
    child.stdin.on('error', () => undefined).end(input)
    try {
      let rest = ''
      for await (const chunk of child.stdout.setEncoding('utf8')) {
        const records = (rest + chunk).split(separator)
        rest = records.pop() ?? ''
        yield records
      }
      // Unreadable files also give exit code 2, but silently, and the rest of the result stands.
      const [complaint, [code]] = await finished
      if (code === 2 && complaint) throw new Error(complaint.trim())
    } finally {
      child.kill()
    }
  }

  async function listFiles(folders: readonly string[], signal?: AbortSignal): Promise<string[]> {
    const batches: string[][] = []
    for await (const batch of run(['--files', '--', ...folders], '\0', signal)) batches.push(batch)
    return batches.flat()
  }

  async function find(query: SearchQuery, signal: AbortSignal, input?: string): Promise<SearchResult> {
    const matches: Match[] = []
    for await (const records of run([...MATCH, '--regexp', query.pattern, '--', ...query.paths], '\n', signal, input)) {
      for (const record of records) {
        const [, path, line, column, text = ''] = /^(.*?)\0(\d+):(\d+):(.*?)\r?$/s.exec(record) ?? []
        if (path && query.accepts(path)) matches.push({ path, line: Number(line), text: around(text, Number(column)) })
      }
      if (matches.length >= MAX_MATCHES) return { matches, incomplete: true }
    }
    return { matches, incomplete: false }
  }

  async function search(query: SearchQuery, signal: AbortSignal): Promise<SearchResult> {
    let { matches, incomplete } = await find(query, signal)
    for (const [real, text] of (await unsaved?.()) ?? []) {
      const path = await asSearched(query.paths, real)
      if (!path || !query.accepts(path)) continue
      const inBuffer = await find({ ...query, paths: ['-'], accepts: () => true }, signal, text)
      matches = [...matches.filter((match) => match.path !== path), ...inBuffer.matches.map((m) => ({ ...m, path }))]
    }
    return {
      matches: matches.sort((a, b) => (a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1)),
      incomplete,
    }
  }

  /** The path under which a search of these paths would come upon the file, if it would. */
  async function asSearched(paths: readonly string[], real: string): Promise<string | undefined> {
    for (const path of paths) {
      const base = await realPath(path)
      if (isInside(base, real)) return path + real.slice(base.length)
    }
    return undefined
  }

  return { listFiles, search }
}

/** Of a long line, the part that has the match. `column` counts bytes. */
function around(text: string, column: number): string {
  if (text.length <= MAX_WIDTH) return text
  const bytes = Buffer.from(text)
  const start = column < MAX_WIDTH / 2 || column > bytes.length ? 0 : column - 80
  const part = bytes.toString('utf8', start, start + MAX_WIDTH - 2).replace(/^\ufffd+|\ufffd$/g, '')
  return `${start > 0 ? '…' : ''}${part}${start + MAX_WIDTH - 2 < bytes.length ? '…' : ''}`
}
