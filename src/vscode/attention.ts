import * as vscode from 'vscode'
import { oneLine, plural } from '../core/text'
import type { Chat } from '../protocol/chat'
import { isActive, type Question } from '../protocol/entries'
import type { SessionEvent } from '../protocol/events'
import { stepVerb } from '../protocol/steps'
import type { Chats } from './chats'
import { asPlainText, reportingErrors } from './errors'
import type { OpenChat } from './open-chat'
import type { Views } from './views'

/** Badges the view for a waiting question or an unseen answer or pause, and adds a notification if the chat is out of sight. */
export function drawAttention(chats: Chats, views: Views): vscode.Disposable {
  const unseen = new Set<string>()

  /** A child's question is also in sight in the child's own tab. */
  function isInSight(chat: OpenChat, event: SessionEvent): boolean {
    const asker = event.type === 'question' ? event.question.child : undefined
    return views.chatsInSight.some(
      (seen) => seen === chat || (seen.origin?.parent === chat && seen.origin.id === asker),
    )
  }

  function badge(): void {
    for (const { session } of views.chatsInSight) unseen.delete(session.id)
    const questions = chats.topLevel.reduce((sum, { chat }) => sum + chat.questions.length, 0)
    const isPaused = chats.topLevel.some(({ chat, session }) => chat.stuck && unseen.has(session.id))
    const tooltip = questions > 0 ? `${plural(questions, 'question')} waiting` : isPaused ? 'Paused' : 'Finished'
    const value = questions + unseen.size
    const frame = views.sidebarFrame
    // Setting no badge leaves the old one showing; one of zero is hidden.
    if (frame && value !== (frame.badge?.value ?? 0)) frame.badge = { value, tooltip: value ? tooltip : '' }
  }

  const notify = reportingErrors(async ({ address }: OpenChat, message: string) => {
    if (!(await vscode.window.showInformationMessage(asPlainText(message), 'Show'))) return
    const chat = chats.resume(address)
    if (!views.showing(chat)) views.sidebar.show(chat)
    await views.showing(chat)?.compose()
  })

  return vscode.Disposable.from(
    views.onDidChange(badge),
    chats.onEvents(({ chat, events }) => {
      for (const event of chat.origin ? [] : events) {
        const message = newsOf(event, chat.chat)
        if (!message || isInSight(chat, event)) continue
        if (event.type === 'turn_end') unseen.add(chat.session.id)
        void notify(chat, message)
      }
      badge()
    }),
  )
}

function newsOf(event: SessionEvent, { stuck, children, suggestions: [suggestion] }: Chat): string | undefined {
  if (event.type === 'question') return `${askerOf(event.question)} ${describe(event.question)}`
  if (event.type !== 'turn_end' || event.outcome === 'cancelled') return undefined
  if (event.outcome === 'paused') return `Tiller paused. ${oneLine(stuck?.explanation ?? '', 200)}`
  if (event.problem) return `Tiller stopped: ${oneLine(event.problem.message, 200)}`
  if (suggestion) return `Tiller suggests: ${oneLine(suggestion.title, 200)}`
  // An orchestrator ends its turn to wait for its children.
  return children.some(isActive) ? undefined : 'Tiller has finished.'
}

const askerOf = ({ child, from }: Question): string => (child && from ? `Tiller ("${oneLine(from, 60)}")` : 'Tiller')

function describe(question: Question): string {
  if (question.kind === 'choice') return `asks: ${oneLine(question.text, 200)}`
  return `is ${stepVerb(question.label, 'waiting').toLowerCase()} ${oneLine(question.label.subject, 100)}`
}
