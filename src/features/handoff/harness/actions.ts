/** What an action of a CLI's is in Tiller's terms: how it is named, what it would touch, and how it is shown. */
import { resolve } from 'node:path'
import { diffView } from '../../../core/diff'
import { readText } from '../../../core/files'
import { locate, resolvePath } from '../../../core/paths'
import { parseCommand } from '../../../core/shell'
import { oneLine } from '../../../core/text'
import type { Effects } from '../../../core/tool'
import type { Workspace } from '../../../core/workspace'
import type { StepLabel, View } from '../../../protocol/steps'
import type { Action } from './adapter'

export function labelOf(action: Action, { roots }: Workspace): StepLabel {
  switch (action.kind) {
    case 'run':
      return { action: 'run', subject: oneLine(action.command, 200) }
    case 'list':
      return { action: 'search', subject: oneLine(action.pattern, 200) }
    case 'other':
      return { action: 'use', subject: oneLine(action.name, 80) }
    default: {
      const location = locate(roots, resolvePath(roots, action.path))
      return { action: action.kind, subject: location.label, location }
    }
  }
}

/** Gives nothing if they cannot be told. */
export async function effectsOf(action: Action, { roots }: Workspace): Promise<Effects | undefined> {
  if (action.kind === 'other') return undefined
  if (action.kind === 'run') return { command: await parseCommand(action.command, roots[0], 'posix') }
  const path = resolvePath(roots, action.path)
  switch (action.kind) {
    case 'list':
      // A pattern can lead out of its folder.
      return { reads: [resolve(path, action.pattern.replace(/[^/]*[*?[{].*/s, ''))] }
    case 'read':
      return { reads: [path] }
    case 'edit':
      return { reads: [path], writes: [path] }
    case 'write':
      return { writes: [path] }
  }
}

/** The command, or the diff that an edit would make to the file as it is now. */
export async function previewOf(action: Action, workspace: Workspace): Promise<View | undefined> {
  if (action.kind === 'run') return { type: 'terminal', command: action.command, output: '' }
  if (!('change' in action) || !action.change) return undefined
  const path = resolvePath(workspace.roots, action.path)
  const before = (await readText(workspace, path).catch(() => undefined))?.text ?? ''
  return diffView(locate(workspace.roots, path), before, action.change(before))
}
