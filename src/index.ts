/** Tiller as a library. docs/library.md is its manual. */
export { Agent, StuckError } from './library/agent'
export { LLM, ScriptedLLM } from './library/llm'
export type * from './library/types'
