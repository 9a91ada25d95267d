import pLimit from 'p-limit'
import { authorize } from '../../core/permissions'
import type { Turn } from '../../core/thread'
import type { Entry, WebHost } from '../../protocol/entries'
import type { StepLabel } from '../../protocol/steps'

const keyOf = ({ host, reach }: WebHost): string => `${reach} ${host}`

/** The hosts that the user has allowed in this chat, and the questions about the others. */
export class Consent {
  private readonly allowed = new Set<string>()
  private readonly asked = new Map<string, WebHost>()
  private readonly pending = new Map<string, Promise<void>>()
  /** One question at a time, since "Always allow" with a wide pattern may settle those behind it. */
  private readonly inOrder = pLimit(1)

  apply(entry: Entry): void {
    if (entry.type === 'question' && entry.question.kind === 'permission' && entry.question.web)
      this.asked.set(entry.question.id, entry.question.web)
    const web = entry.type === 'answer' && entry.answer.kind === 'allow' && this.asked.get(entry.id)
    if (web) this.allowed.add(keyOf(web))
  }

  /** Throws `Denied` unless a request may go to the host. */
  async require(turn: Turn, label: StepLabel, web: WebHost): Promise<void> {
    const [key, effects] = [keyOf(web), { web }]
    const ask: Turn['ask'] = (question, signal) =>
      turn.ask(question.kind === 'permission' ? { ...question, web } : question, signal)
    // Whoever made the call, it is the server that picks where a redirect leads.
    const decide = (): Promise<void> => authorize({ ...turn, ask, byUser: false }, label, { effects })
    if ((await turn.policy(effects)).kind !== 'ask') return decide()
    if (this.allowed.has(key)) return
    const answer = this.pending.get(key) ?? this.inOrder(decide).finally(() => this.pending.delete(key))
    this.pending.set(key, answer)
    return answer
  }
}
