import { createContext, type RefObject } from 'preact'

/** What rows need from the transcript around them, at any depth. */
export interface TranscriptScope {
  scroller: RefObject<HTMLElement | null>
  /** The lines that the user opened or closed. Kept here, because a row is unmounted when far from view. */
  toggled: Map<string, boolean>
  /** Tells apart a sub-agent's keys from its parent's. */
  prefix: string
  /** An orchestrator's child cannot be forked into a new chat. */
  canFork: boolean
  /** Stops following, so that a line that opens stays under the pointer. */
  holdStill(): void
}

export const TranscriptContext = createContext<TranscriptScope>({
  scroller: { current: null },
  toggled: new Map(),
  prefix: '',
  canFork: true,
  holdStill: () => {},
})
