/** What the composer offers after an `@`. */
import { posix } from 'node:path'
import * as vscode from 'vscode'
import { shortPath } from '../core/paths'
import type { Workspace } from '../core/workspace'
import { findNames, mentionOf } from '../features/mentions/names'
import type { Mention } from '../protocol/sidebar'

const LIMIT = 20

const SPECIAL: Mention[] = [
  { insert: '@problems', label: 'problems', detail: 'Errors and warnings in the editor', kind: 'problems' },
  { insert: '@changes', label: 'changes', detail: 'Uncommitted git changes', kind: 'changes' },
]

export async function findMentions(workspace: Workspace, query: string): Promise<Mention[]> {
  const names = await findNames(workspace, query, LIMIT)
  const found = query ? names : [...new Set([...openFiles(workspace), ...names])].slice(0, LIMIT)
  return [...SPECIAL.filter(({ label }) => label.startsWith(query.toLowerCase())), ...found.map(toMention)]
}

function openFiles({ roots }: Workspace): string[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .sort((a, b) => Number(b.isActive) - Number(a.isActive))
    .flatMap(({ input }) =>
      input instanceof vscode.TabInputText && input.uri.scheme === 'file' ? shortPath(roots, input.uri.fsPath) : [],
    )
}

function toMention(name: string): Mention {
  const { dir, base } = posix.parse(name)
  return { insert: mentionOf(name), label: base, detail: dir, kind: name.endsWith('/') ? 'folder' : 'file' }
}
