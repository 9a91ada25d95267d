import type { Answer, Question as Asked } from '../protocol/entries'
import type { View } from '../protocol/steps'
import type { ChatOptions, Question } from './types'

export async function answerTo(
  asked: Asked,
  onQuestion: NonNullable<ChatOptions['onQuestion']>,
  signal: AbortSignal,
): Promise<Answer> {
  const reply = await onQuestion(questionOf(asked), { signal })
  if (typeof reply === 'string')
    return asked.kind === 'choice' ? { kind: 'choice', text: reply } : { kind: 'deny', reason: reply }
  return { kind: reply === true && asked.kind === 'permission' ? 'allow' : 'deny' }
}

function questionOf(asked: Asked): Question {
  if (asked.kind === 'choice') return { kind: 'choice', text: asked.text, options: [...asked.options] }
  const { label, reason, view } = asked
  return { kind: 'permission', action: label.action, subject: label.subject, reason, detail: view && detailOf(view) }
}

function detailOf(view: View): string | undefined {
  if (view.type === 'terminal') return view.command
  if (view.type === 'diff') return view.patch
  return view.type === 'text' ? view.text : undefined
}
