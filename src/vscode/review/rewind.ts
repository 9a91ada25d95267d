/** Going back to a message, or to the step with which a loop began: a preview of what would change, and then the choice. */
import * as vscode from 'vscode'
import { locate } from '../../core/paths'
import { oneLine, plural } from '../../core/text'
import type { Scope } from '../../features/undo'
import type { Plan, Reversal } from '../../features/undo/reversal'
import type { Prompt } from '../../protocol/entries'
import type { ChatView } from '../chat-view'
import type { Chats } from '../chats'
import { withoutIcons } from '../errors'
import type { OpenChat } from '../open-chat'
import { showLeft } from './report'
import type { Snapshots } from './snapshots'

type Choice = vscode.QuickPickItem & { scope: Scope }
type Item = vscode.QuickPickItem & { scope?: Scope; reversals?: Reversal[] }

export interface Rewinding {
  view: ChatView
  chats: Chats
  snapshots: Snapshots
}

export async function rewind(context: Rewinding, chat: OpenChat, messageId: string): Promise<void> {
  const plan = await previewOf(chat, messageId)
  const files = plural(plan.reversals.length, 'file')
  const conversation: Choice = {
    label: '$(comment-discussion) Conversation only',
    description: 'The files stay as they are',
    scope: 'conversation',
  }
  const withFiles: Choice[] = [
    { label: '$(discard) Files and conversation', description: files, scope: 'both' },
    { label: '$(files) Files only', description: `${files}; the conversation stays`, scope: 'files' },
  ]
  const choices = plan.reversals.length > 0 ? [...withFiles, conversation] : [conversation]
  const scope = await choose(context, chat, plan, `Rewind to Before "${oneLine(plan.message, 50)}"`, choices)
  if (!scope) return
  const { stuck } = chat.chat
  // The model forgets the loop with the rest, so the user is given the words to warn it.
  const prompt =
    stuck?.loopStart === messageId
      ? { text: `An earlier attempt from here got stuck. ${stuck.explanation} Take a different approach.` }
      : promptOf(chat, messageId)
  void showLeft(chat, await chat.session.undo.rewind(messageId, scope))
  if (scope !== 'files') await context.view.compose(prompt)
}

/** The edited message starts a fork, so the chat that it came from stays whole. */
export async function editMessage(context: Rewinding, chat: OpenChat, messageId: string): Promise<void> {
  if (chat.demo) throw new Error('The demo is a script, so its message cannot be edited.')
  if (chat.origin) throw new Error("A child's chat cannot be forked. Rewind to the message instead.")
  const plan = await previewOf(chat, messageId)
  const choices: Choice[] = [
    {
      label: '$(discard) Fork, and undo the changes since',
      description: plural(plan.reversals.length, 'file'),
      scope: 'both',
    },
    { label: '$(repo-forked) Fork, and keep the files as they are', scope: 'conversation' },
  ]
  const title = `Edit "${oneLine(plan.message, 50)}" in a New Chat`
  const scope = plan.reversals.length > 0 ? await choose(context, chat, plan, title, choices) : 'conversation'
  if (!scope) return
  const prompt = promptOf(chat, messageId)
  if (scope === 'both') void showLeft(chat, await chat.session.undo.rewind(messageId, 'files'))
  context.view.show(context.chats.fork(chat.session.id, messageId))
  await context.view.compose(prompt)
}

function previewOf({ session }: OpenChat, messageId: string): Promise<Plan & { message: string }> {
  if (session.busy) throw new Error('Tiller is still working. Stop it first.')
  return session.undo.preview(messageId)
}

/** As it was typed. Its mentions are read anew when it is sent again. */
function promptOf({ session }: OpenChat, id: string): Prompt {
  const typed = session
    .history()
    .flatMap((entry) => (entry.type === 'queued' && entry.prompt.id === id ? entry.prompt : []))
  return { text: typed[0]?.text ?? '', attachments: typed[0]?.attachments }
}

function choose(
  context: Rewinding,
  chat: OpenChat,
  plan: Plan,
  title: string,
  choices: Choice[],
): Promise<Scope | undefined> {
  const name = (path: string): string => withoutIcons(locate(chat.workspace.roots, path).label)
  const section = (label: string, items: Item[]): Item[] =>
    items.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...items] : []
  const { reversals, left } = plan
  const all: Item[] = reversals.length > 1 ? [{ label: '$(diff-multiple) Preview all', reversals }] : []
  const each = reversals.map((reversal) => ({
    label: `$(diff) ${name(reversal.path)}`,
    description: describe(reversal),
    detail: reversal.ranGit
      ? 'Changed by git. Commits, branches and stashes stay as they are, so check what would go.'
      : undefined,
    reversals: [reversal],
  }))
  const picker = Object.assign(vscode.window.createQuickPick<Item>(), {
    title,
    placeholder: 'Your own edits stay, and you can redo. What commands did to ignored files is not covered.',
    ignoreFocusOut: true,
    items: [
      ...choices,
      ...section(
        'Left as it is',
        left.map(({ path, reason }) => ({ label: `$(warning) ${name(path)}`, detail: withoutIcons(reason) })),
      ),
      ...section('Preview', [...all, ...each]),
    ],
  })
  return new Promise((resolve) => {
    picker.onDidHide(() => resolve(void picker.dispose()))
    picker.onDidAccept(() => {
      const { scope, reversals: shown } = picker.selectedItems[0] ?? {}
      if (shown) void showPreview(context.snapshots, shown)
      if (!scope) return
      resolve(scope)
      picker.hide()
    })
    picker.show()
  })
}

function describe({ current, target, duringCommand }: Reversal): string {
  const fate = !target ? 'will be deleted' : !current.state ? 'will be restored' : 'will be changed back'
  return duringCommand ? `${fate} · changed while a command ran` : fate
}

async function showPreview(snapshots: Snapshots, reversals: Reversal[]): Promise<void> {
  const sides = reversals.map(({ path, current, target }) => [
    vscode.Uri.file(path),
    current.state && snapshots.set(path, 'now', () => current.state?.bytes),
    target && snapshots.set(path, 'rewound', () => target.bytes),
  ])
  await vscode.commands.executeCommand('vscode.changes', 'Rewind Preview', sides)
}
