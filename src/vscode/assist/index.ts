/** Tiller in the editor: the lightbulb, proposed edits, the context menus and commit messages. */
import type * as vscode from 'vscode'
import type { Chats } from '../chats'
import type { Configuration } from '../configuration'
import type { Snapshots } from '../review/snapshots'
import type { Sidebar } from '../sidebar'
import { type CodeBlockActions, codeBlockActions } from './code-blocks'
import { type CommitActions, commitActions } from './commit-message'
import { type DecidingActions, decidingActions, trackDecisions } from './deciding'
import { showInPlace } from './in-place'
import { type InlineActions, inlineActions } from './inline'
import { Proposals } from './proposals'
import { proposeQuestions } from './questions'
import { type ToChatActions, toChatActions } from './to-chat'

export type AssistActions = InlineActions & CodeBlockActions & DecidingActions & ToChatActions & CommitActions

interface Parts {
  configuration: Configuration
  chats: Chats
  sidebar: Sidebar
  snapshots: Snapshots
}

export function assistActions(
  { subscriptions, extensionUri }: vscode.ExtensionContext,
  { configuration, chats, sidebar, snapshots }: Parts,
): AssistActions {
  const proposals = new Proposals()
  subscriptions.push(
    proposals,
    proposeQuestions(chats, proposals),
    showInPlace(proposals, extensionUri),
    trackDecisions(proposals, snapshots),
  )
  return {
    ...inlineActions(configuration, proposals),
    ...codeBlockActions(configuration, proposals, subscriptions),
    ...decidingActions(proposals, snapshots),
    ...toChatActions(configuration, chats, sidebar),
    ...commitActions(configuration),
  }
}
