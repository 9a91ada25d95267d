import { text as readAll } from 'node:stream/consumers'
import { isInside } from '../core/paths'
import type { Match, SearchQuery, SearchResult, Workspace } from '../core/workspace'
import { type Child, runProgram } from './launch'

const MAX_MATCHES = 20_000
const MAX_WIDTH = 300
/** Below this, starting threads takes longer than the listing. */
const FEW_FILES = 2000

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
  /** How many files each set of folders had when it was last listed. */
  const counts = new Map<string, number>()

  /** Hands over the records of the output as they come, for as long as `take` wants more. */
  async function run(
    { args, separator, input }: { args: string[]; separator: string; input?: string },
    take: (records: string[]) => boolean,
    signal?: AbortSignal,
  ): Promise<void> {
    async function read({ stdout, stderr, exited }: Child): Promise<void> {
      const ending = Promise.all([exited, readAll(stderr)])
      ending.catch(() => undefined)
      let rest = ''
      for await (const chunk of stdout.setEncoding('utf8')) {
        const records = (rest + chunk).split(separator)
        rest = records.pop() ?? ''
        if (!take(records)) return
      }
      // Unreadable files also give exit code 2, but silently, and the rest of the result stands.
      const [code, complaint] = await ending
      if (code === 2 && complaint) throw new Error(complaint.trim())
    }
    return runProgram({ file: await program(), args: [...WALK, ...args], env: process.env, input }, read, signal)
  }

  async function listFiles(folders: readonly string[], signal?: AbortSignal): Promise<string[]> {
    const batches: string[][] = []
    const isSmall = (counts.get(String(folders)) ?? FEW_FILES) < FEW_FILES
    const args = ['--files', ...(isSmall ? ['--threads=1'] : []), '--', ...folders]
    await run({ args, separator: '\0' }, (batch) => batches.push(batch) > 0, signal)
    const paths = batches.flat()
    counts.set(String(folders), paths.length)
    return paths
  }

  async function find(query: SearchQuery, signal: AbortSignal, input?: string): Promise<SearchResult> {
    const matches: Match[] = []
    function take(records: string[]): boolean {
      for (const record of records) {
        const [, path, line, column, text = ''] = /^(.*?)\0(\d+):(\d+):(.*?)\r?$/s.exec(record) ?? []
        if (path && query.accepts(path)) matches.push({ path, line: Number(line), text: around(text, Number(column)) })
      }
      return matches.length < MAX_MATCHES
    }
    const args = [...MATCH, '--regexp', query.pattern, '--', ...query.paths]
    await run({ args, separator: '\n', input }, take, signal)
    return { matches, incomplete: matches.length >= MAX_MATCHES }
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
