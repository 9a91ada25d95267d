import { randomUUID } from 'node:crypto'
import type { Answer, Entry } from '../protocol/entries'
import type { NewQuestion } from './thread'

/** The questions that are waiting for the user. Each, and its answer, is an entry. */
export class Questions {
  private readonly waiting = new Map<string, (answer: Answer) => void>()

  constructor(private readonly emit: (entry: Entry) => void) {}

  ask(question: NewQuestion, signal: AbortSignal): Promise<Answer> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted()
      const { id = randomUUID() } = question
      const abandon = (): void => {
        this.waiting.delete(id)
        reject(signal.reason)
      }
      signal.addEventListener('abort', abandon, { once: true })
      this.waiting.set(id, (answer) => {
        signal.removeEventListener('abort', abandon)
        resolve(answer)
      })
      this.emit({ type: 'question', question: { ...question, id } })
    })
  }

  /** A second answer to one question is ignored. */
  answer(id: string, answer: Answer): void {
    const resolve = this.waiting.get(id)
    if (!resolve) return
    this.waiting.delete(id)
    this.emit({ type: 'answer', id, answer })
    resolve(answer)
  }
}
