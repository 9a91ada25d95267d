import { checkOptions } from './options'
import type { LLMOptions, Script, ScriptedReply } from './types'

const OPTIONS = {
  model: true,
  apiKey: true,
  baseUrl: true,
  provider: true,
  temperature: true,
  maxTokens: true,
} as const

/** A model at an endpoint. What is left out comes from the user's settings and the environment. */
export class LLM {
  // Private to the runtime, so that logging an LLM does not print its key.
  readonly #options: LLMOptions

  constructor(options: LLMOptions = {}) {
    checkOptions('LLM', options, OPTIONS)
    this.#options = { ...options }
  }

  get options(): LLMOptions {
    return { ...this.#options }
  }
}

/** Stands in for a model, with no key or network. The tools that it calls are real. */
export class ScriptedLLM {
  readonly script: Script

  /** A list is played once, a reply for each request. */
  constructor(script: readonly ScriptedReply[] | Script) {
    if (typeof script !== 'function' && !Array.isArray(script))
      throw new TypeError('ScriptedLLM takes a list of replies, or a function.')
    this.script = typeof script === 'function' ? script : inOrder([...script])
  }
}

function inOrder(replies: ScriptedReply[]): Script {
  let played = 0
  return () => {
    const reply = replies[played++]
    if (reply === undefined) throw new Error(`The script has run out: it has no reply number ${played}.`)
    return reply
  }
}
