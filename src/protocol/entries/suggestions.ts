/** Changes that Tiller drafts for itself, and makes only if the user accepts them. */
import type { View } from '../steps'

export interface Suggestion {
  /** A later suggestion with the same id replaces this one. */
  id: string
  kind: 'memory' | 'skill'
  title: string
  /** It names the file. */
  diff: Extract<View, { type: 'diff' }>
  /** The text that it was based on, which is empty for a new file. */
  before: string
  after: string
  /** How many entries of each chat it takes into account. Once it is decided, those are not read again. */
  covers?: Record<string, number>
}

export type SuggestionEntry =
  { type: 'suggestion'; suggestion: Suggestion } | { type: 'decided'; id: string; accepted: boolean }
