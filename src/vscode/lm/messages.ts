import * as vscode from 'vscode'
import type { Message, ModelRequest } from '../../core/model'
import { type Dialect, plainId, STANDARD, show } from '../../models/dialect'

/** The API of the oldest VS Code that Tiller supports has no part for an image. */
const TEXT_ONLY: Dialect = { ...STANDARD, seesImages: false }

/** There is no system role, so the instructions are the first message. */
export function toChatMessages({ system, messages }: ModelRequest): vscode.LanguageModelChatMessage[] {
  const { User, Assistant } = vscode.LanguageModelChatMessage
  const chat = system ? [User(system)] : []
  for (const [index, message] of messages.entries()) {
    if (message.role === 'assistant') {
      const parts = assistantParts(message)
      if (parts.length > 0) chat.push(Assistant(parts))
      continue
    }
    const text = new vscode.LanguageModelTextPart(show(message, TEXT_ONLY).text)
    const part = message.role === 'tool' ? new vscode.LanguageModelToolResultPart(idOf(message.callId), [text]) : text
    // The results of a step belong in the one message that follows its calls.
    if (message.role === 'tool' && messages[index - 1]?.role === 'tool') chat.at(-1)?.content.push(part)
    else chat.push(User([part]))
  }
  return chat
}

/** Any API may be behind a model, so an id must suit the strictest. */
const idOf = (id: string): string => (/^[\w-]{1,40}$/.test(id) ? id : plainId(id))

function assistantParts({
  text,
  calls,
}: Extract<Message, { role: 'assistant' }>): (vscode.LanguageModelTextPart | vscode.LanguageModelToolCallPart)[] {
  return [
    ...(text ? [new vscode.LanguageModelTextPart(text)] : []),
    ...calls.map((call) => new vscode.LanguageModelToolCallPart(idOf(call.id), call.name, JSON.parse(call.arguments))),
  ]
}
