/** What the composer offers after an `@`. */
import { posix } from 'node:path'
import * as vscode from 'vscode'
import { shortPath } from '../core/paths'
import type { Workspace } from '../core/workspace'
import type { Mention } from '../protocol/sidebar'

const LIMIT = 20
/** Long enough to type a name without listing the files again. */
const FRESH_MS = 5000

const SPECIAL: Mention[] = [
  { insert: '@problems', label: 'problems', detail: 'Errors and warnings in the editor', kind: 'problems' },
  { insert: '@changes', label: 'changes', detail: 'Uncommitted git changes', kind: 'changes' },
]

let listing: { workspace: Workspace; names: Promise<string[]> } | undefined

export async function findMentions(workspace: Workspace, query: string): Promise<Mention[]> {
  const { default: fuzzysort } = await import('fuzzysort')
  if (listing?.workspace !== workspace) {
    const names = listNames(workspace)
    listing = { workspace, names }
    void Promise.allSettled([names]).then(() =>
      setTimeout(() => {
        if (listing?.names === names) listing = undefined
        fuzzysort.cleanup()
      }, FRESH_MS),
    )
  }
  const names = await listing.names
  const found = query
    ? fuzzysort.go(query, names, { limit: LIMIT, threshold: 0 }).map(({ target }) => target)
    : [...new Set([...openFiles(workspace), ...names.filter((name) => !/\/./.test(name)).sort()])].slice(0, LIMIT)
  return [...SPECIAL.filter(({ label }) => label.startsWith(query.toLowerCase())), ...found.map(toMention)]
}

/** Every file, and every folder with a slash at its end. */
async function listNames(workspace: Workspace): Promise<string[]> {
  const files = (await workspace.listFiles(workspace.roots)).map((path) => shortPath(workspace.roots, path))
  const folders = new Set<string>()
  for (const file of files) {
    for (
      let end = file.lastIndexOf('/');
      end > 0 && !folders.has(file.slice(0, end + 1));
      end = file.lastIndexOf('/', end - 1)
    ) {
      folders.add(file.slice(0, end + 1))
    }
  }
  return [...files, ...folders]
}

function openFiles({ roots }: Workspace): string[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .sort((a, b) => Number(b.isActive) - Number(a.isActive))
    .flatMap(({ input }) =>
      input instanceof vscode.TabInputText && input.uri.scheme === 'file' ? shortPath(roots, input.uri.fsPath) : [],
    )
}

export const mentionOf = (name: string): string => (/[\s`]|[.,;:!?)]$/.test(name) ? `@"${name}"` : `@${name}`)

function toMention(name: string): Mention {
  const { dir, base } = posix.parse(name)
  return { insert: mentionOf(name), label: base, detail: dir, kind: name.endsWith('/') ? 'folder' : 'file' }
}
