/** Tiller in the editor: the lightbulb, proposed edits, the context menus and commit messages. */
import type * as vscode from 'vscode'
import type { Chats } from '../chats'
import type { Configuration } from '../configuration'
import type { Snapshots } from '../review/snapshots'
import type { Views } from '../views'
import { type CodeBlockActions, codeBlockActions } from './code-blocks'
import { type CommitActions, commitActions } from './commit-message'
import { type DecidingActions, decidingActions, trackDecisions } from './deciding'
import { showInPlace } from './in-place'
import { type InlineActions, inlineActions } from './inline'
import { Proposals } from './proposals'
import { proposeQuestions } from './questions'

export type AssistActions = InlineActions & CodeBlockActions & DecidingActions & CommitActions

interface Parts {
  configuration: Configuration
  chats: Chats
  views: Views
  snapshots: Snapshots
}

export function assistActions(
  { subscriptions, extensionUri }: vscode.ExtensionContext,
  { configuration, chats, views, snapshots }: Parts,
): AssistActions {
  const proposals = new Proposals()
  subscriptions.push(
    proposals,
    proposeQuestions(chats, views, proposals),
    showInPlace(proposals, extensionUri),
    trackDecisions(proposals, snapshots),
  )
  return {
    ...inlineActions(configuration, proposals),
    ...codeBlockActions(configuration, proposals, subscriptions),
    ...decidingActions(proposals, snapshots),
    ...commitActions(configuration),
  }
}
