/** The lines around the composer: what the turn is doing, what waits, and what the next message goes to. */
import type { Chat } from '../../protocol/chat'
import { goalProgress, isActive } from '../../protocol/entries'
import { costText, percent } from '../../protocol/meter'
import { stepVerb } from '../../protocol/steps'
import { columns, truncate } from '../render/layout'
import { cyan, dim, safe } from '../render/style'

export const TICK_MS = 120
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'

const row = (text: string, margin = 3): string => truncate(safe(text), columns() - margin)

export function statusLines(chat: Chat, startedAt: number): string[] {
  const now = Date.now()
  const { text, until = 0, live = '' } = activity(chat)
  const clock = until > now ? `${Math.ceil((until - now) / 1000)} s left` : `${Math.floor((now - startedAt) / 1000)} s`
  const suffix = ` · ${clock} · Esc to stop`
  const spinner = cyan(SPINNER.charAt(Math.floor(now / TICK_MS) % SPINNER.length))
  const output = live
    .slice(-1000)
    .split(/[\r\n]/)
    .findLast((line) => line.trim())
  const working = [
    `${spinner} ${row(text, suffix.length + 3)}${dim(suffix)}`,
    ...(output ? [`  ${dim(row(output))}`] : []),
  ]
  return [
    ...(chat.running && chat.questions.length === 0 ? working : []),
    ...chat.children.filter(isActive).map(({ title, step, state }) => dim(`◦ ${row(`${title} · ${step ?? state}`)}`)),
    ...chat.queue.map(({ text, steer }) => dim(`  ${row(`${steer ? 'Next step' : 'Queued'}: ${text}`)}`)),
  ]
}

function activity({ status, items }: Chat): { text: string; until?: number; live?: string } {
  if (status) return status
  const step = items.findLast((item) => item.type === 'step' && ['running', 'drafting'].includes(item.status))
  if (step?.type === 'step')
    return step.child?.status ?? { text: `${stepVerb(step.label, step.status)} ${step.label.subject}`, live: step.live }
  const last = items.at(-1)
  if (last?.type === 'reasoning' && last.streaming) return { text: 'Thinking', live: last.text }
  return { text: last?.type === 'text' && last.streaming ? 'Responding' : 'Working' }
}

export function footer({ mode, meter, work, queue }: Chat, model = 'no model: /connect'): string {
  if (queue.some(({ steer }) => !steer))
    return dim(`  ${row('On an empty line, Enter sends it now and Up takes it back')}`)
  const parts = [
    mode,
    model,
    meter.contextWindow && `${percent(meter.context / meter.contextWindow)} of context`,
    meter.cost > 0 && costText(meter),
    work.goal && `Goal: ${goalProgress(work.goal)}`,
  ]
  return dim(`  ${row(parts.filter(Boolean).join(' · '))}`)
}
