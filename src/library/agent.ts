import { EventEmitter, on } from 'node:events'
import { resolve } from 'node:path'
import type { Ending } from './chat'
import { LLM, ScriptedLLM } from './llm'
import { checkOptions } from './options'
import type { AgentEvent, ChatOptions } from './types'

export interface AgentOptions extends ChatOptions {
  /** By default, the model that `tiller` would use. */
  llm?: LLM | ScriptedLLM | undefined
}

const OPTIONS = {
  llm: true,
  cwd: true,
  mode: true,
  settings: true,
  tools: true,
  resume: true,
  onQuestion: true,
} as const

/** The turn was paused because it was going nowhere. The chat can go on with another message. */
export class StuckError extends Error {
  override readonly name = 'StuckError'

  constructor(
    message: string,
    /** For a person or another agent: the goal, the state, what was tried, and the check. */
    readonly brief: string,
  ) {
    super(message)
  }
}

/** One chat. Nothing is open or running between its turns, so there is nothing to close. */
export class Agent {
  readonly #llm: LLM | ScriptedLLM
  #options: ChatOptions & { cwd: string }
  #isBusy = false

  constructor(given: AgentOptions = {}) {
    checkOptions('Agent', given, OPTIONS)
    const { llm = new LLM(), cwd = '.', ...options } = given
    if (!(llm instanceof LLM || llm instanceof ScriptedLLM)) throw new TypeError('llm must be an LLM or a ScriptedLLM.')
    if (options.tools && !Array.isArray(options.tools)) throw new TypeError('tools must be a list.')
    if (options.onQuestion && typeof options.onQuestion !== 'function')
      throw new TypeError('onQuestion must be a function.')
    this.#llm = llm
    this.#options = { ...options, cwd: resolve(cwd) }
  }

  /** What `resume` and `tiller -r` take. A new chat has one once its first turn has started. */
  get sessionId(): string | undefined {
    return this.#options.resume
  }

  /**
   * Takes one turn, and returns the answer. Leaving early cancels the turn.
   * It throws a `StuckError` on a pause, the signal's reason on an abort, and an `Error` on a failure.
   */
  async *chat(prompt: string, signal?: AbortSignal): AsyncGenerator<AgentEvent, string> {
    if (typeof prompt !== 'string' || !prompt.trim()) throw new TypeError('The prompt must be text, and not empty.')
    if (this.#isBusy) throw new Error('This agent is in the middle of a turn. Wait for it, or make another Agent.')
    const left = new AbortController()
    const emitter = new EventEmitter()
    // It keeps every event until it is read, so the turn never waits for the reader.
    const events = on(emitter, 'event', { close: ['end'] })
    const turn = this.#takeTurn(prompt, AbortSignal.any([left.signal, ...(signal ? [signal] : [])]), emitter)
    const settled = Promise.allSettled([turn])
    try {
      for await (const [event] of events) yield event
      const ending = await turn
      if ('stuck' in ending) throw new StuckError(ending.stuck, ending.brief)
      return ending.answer
    } finally {
      left.abort()
      await settled
    }
  }

  async #takeTurn(prompt: string, signal: AbortSignal, emitter: EventEmitter): Promise<Ending> {
    this.#isBusy = true
    try {
      // The engine loads on first use, so that importing costs nothing and does nothing.
      const { chat } = await import('./chat')
      return await chat({
        ...this.#options,
        ...{ prompt, signal },
        llm: this.#llm instanceof LLM ? this.#llm.options : this.#llm.script,
        emit: (event) => emitter.emit('event', event),
        // From here on the chat keeps its own mode, which approving a plan changes.
        started: (id) => {
          this.#options = { ...this.#options, resume: id, mode: undefined }
        },
      })
    } finally {
      this.#isBusy = false
      emitter.emit('end')
    }
  }
}
