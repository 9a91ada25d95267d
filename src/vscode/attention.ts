import * as vscode from 'vscode'
import { oneLine, plural } from '../core/text'
import type { Chat } from '../protocol/chat'
import type { Question } from '../protocol/entries'
import type { SessionEvent } from '../protocol/events'
import { stepVerb } from '../protocol/steps'
import type { Chats } from './chats'
import { asPlainText, reportingErrors } from './errors'
import type { OpenChat } from './open-chat'
import type { Sidebar } from './sidebar'

/** Badges the view for a waiting question or an unseen answer or pause, and adds a notification if the chat is out of sight. */
export function drawAttention(chats: Chats, sidebar: Sidebar): vscode.Disposable {
  const unseen = new Set<string>()
  const isInSight = (chat: OpenChat): boolean => chat === chats.current && sidebar.view?.visible === true

  function badge(): void {
    if (chats.current && isInSight(chats.current)) unseen.delete(chats.current.session.id)
    const questions = chats.all.reduce((sum, { chat }) => sum + chat.questions.length, 0)
    const isPaused = chats.all.some(({ chat, session }) => chat.stuck && unseen.has(session.id))
    const tooltip = questions > 0 ? `${plural(questions, 'question')} waiting` : isPaused ? 'Paused' : 'Finished'
    const value = questions + unseen.size
    // Setting no badge leaves the old one showing; one of zero is hidden.
    if (sidebar.view && value !== (sidebar.view.badge?.value ?? 0))
      sidebar.view.badge = { value, tooltip: value ? tooltip : '' }
  }

  const notify = reportingErrors(async ({ session }: OpenChat, message: string) => {
    if (!(await vscode.window.showInformationMessage(asPlainText(message), 'Show'))) return
    if (chats.current?.session.id !== session.id) chats.resume(session.id)
    await sidebar.compose()
  })

  return vscode.Disposable.from(
    chats.onDidSwitch(badge),
    sidebar.onDidChangeVisibility(badge),
    chats.onEvents(({ chat, events }) => {
      for (const event of isInSight(chat) ? [] : events) {
        const message = newsOf(event, chat.chat)
        if (!message) continue
        if (event.type === 'turn_end') unseen.add(chat.session.id)
        void notify(chat, message)
      }
      badge()
    }),
  )
}

function newsOf(event: SessionEvent, { stuck, suggestions: [suggestion] }: Chat): string | undefined {
  if (event.type === 'question') return `Tiller ${describe(event.question)}`
  if (event.type !== 'turn_end' || event.outcome === 'cancelled') return undefined
  if (event.outcome === 'paused') return `Tiller paused. ${oneLine(stuck?.explanation ?? '', 200)}`
  if (suggestion && !event.problem) return `Tiller suggests: ${oneLine(suggestion.title, 200)}`
  return event.problem ? `Tiller stopped: ${oneLine(event.problem.message, 200)}` : 'Tiller has finished.'
}

function describe(question: Question): string {
  if (question.kind === 'choice') return `asks: ${oneLine(question.text, 200)}`
  return `is ${stepVerb(question.label, 'waiting').toLowerCase()} ${oneLine(question.label.subject, 100)}`
}
