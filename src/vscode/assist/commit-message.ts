import { basename } from 'node:path'
import * as vscode from 'vscode'
import { readGit } from '../../node/git'
import { gitChanges } from '../../node/git-changes'
import type { Configuration } from '../configuration'
import { withoutIcons } from '../errors'
import { ask, ensureModel, readTest } from './asking'
import { commitRequest } from './text/requests'

const RECENT = [
  'log',
  '--max-count=8',
  '--no-merges',
  '--no-show-signature',
  '--format=%B%n---',
  '--ignore-missing',
  'HEAD',
]

/** The part of the built-in Git extension's API that is used here. */
interface GitExtension {
  enabled: boolean
  getAPI(version: 1): { repositories: Repository[] }
}

interface Repository {
  rootUri: vscode.Uri
  inputBox: { value: string }
}

/** The Source Control view passes the repository whose button was pressed. */
export type CommitActions = Record<'commitMessage', (pressed?: { rootUri?: vscode.Uri }) => Promise<void>>

export function commitActions(configuration: Configuration): CommitActions {
  /** The last message written into each repository's box. Only that, untouched, is ever replaced. */
  const written = new Map<string, string>()

  return {
    async commitMessage(pressed): Promise<void> {
      const repository = await chooseRepository(pressed?.rootUri)
      if (!repository || !(await ensureModel(configuration))) return
      const { inputBox } = repository
      const root = repository.rootUri.fsPath
      const mayShow = readTest(configuration, root)
      const changes = (await gitChanges(root, { staged: true, mayShow })) || (await gitChanges(root, { mayShow }))
      if (!changes) return void vscode.window.showInformationMessage('There are no changes to describe.')

      function typed(): string {
        const [text, own] = [inputBox.value, written.get(root)]
        return (own && `\n\n${text}`.endsWith(`\n\n${own}`) ? text.slice(0, -own.length) : text).trimEnd()
      }
      const request = commitRequest(changes, await readGit(root, RECENT), typed())
      const message = await ask(configuration, 'Writing a commit message', request)
      if (!message) return
      inputBox.value = [typed(), message].filter(Boolean).join('\n\n')
      written.set(root, message)
    },
  }
}

async function chooseRepository(root: vscode.Uri | undefined): Promise<Repository | undefined> {
  const git = await vscode.extensions.getExtension<GitExtension>('vscode.git')?.activate()
  const all = git?.enabled ? git.getAPI(1).repositories : []
  const candidates = all.filter(({ rootUri }) => !root || rootUri.fsPath === root.fsPath)
  if (candidates.length === 0) throw new Error('No git repository is open.')
  if (candidates.length === 1) return candidates[0]
  const items = candidates.map((repository) => {
    const path = withoutIcons(repository.rootUri.fsPath)
    return { label: basename(path), description: path, repository }
  })
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Choose a repository' }))?.repository
}
