import { useState } from 'preact/hooks'
import type { SlashCommandInfo } from '../../src/protocol/sidebar'
import type { Draft } from './use-draft'
import { findTrigger, type Suggestion, useSuggestions } from './use-suggestions'

/** The popup for `@` and `/`. */
export interface Completion {
  label: string
  /** Empty while the popup is closed. */
  suggestions: Suggestion[]
  active: number
  accept(suggestion: Suggestion): void
  /** To be called when the text or the caret may have changed. */
  refresh(): void
  close(): void
  /** Returns whether the popup took the key. */
  handleKey(event: KeyboardEvent): boolean
}

export function useCompletion(draft: Draft, commands: SlashCommandInfo[]): Completion {
  const [cursor, setCursor] = useState({ beforeCaret: '', active: 0, open: false })
  const current = cursor.open && draft.text.startsWith(cursor.beforeCaret)
  const trigger = current ? findTrigger(cursor.beforeCaret) : undefined
  const suggestions = useSuggestions(trigger, commands)
  const active = Math.min(cursor.active, suggestions.length - 1)

  const close = (): void => setCursor((before) => ({ ...before, open: false }))
  const move = (by: number): void =>
    setCursor({ ...cursor, active: (active + by + suggestions.length) % suggestions.length })

  const refresh = (): void => {
    const input = draft.input.current
    const beforeCaret = input?.value.slice(0, input.selectionStart) ?? ''
    setCursor((before) => (before.beforeCaret === beforeCaret ? before : { beforeCaret, active: 0, open: true }))
  }

  const accept = ({ insert }: Suggestion): void => {
    const input = draft.input.current
    if (!input || !trigger) return
    const restOfWord = /^\S* ?/.exec(input.value.slice(input.selectionStart))?.[0] ?? ''
    input.setRangeText(`${insert} `, trigger.start, input.selectionStart + restOfWord.length, 'end')
    draft.setText(input.value)
    refresh()
  }

  const handleKey = ({ key, shiftKey, ctrlKey, metaKey }: KeyboardEvent): boolean => {
    const chosen = suggestions[active]
    if (!chosen || shiftKey || ctrlKey || metaKey) return false
    // A command that is already typed in full needs no second Enter.
    if (key === 'Enter' && trigger?.sign === '/' && chosen.insert === draft.text) return false
    if (key === 'Enter' || key === 'Tab') accept(chosen)
    else if (key === 'ArrowDown') move(1)
    else if (key === 'ArrowUp') move(-1)
    else if (key === 'Escape') close()
    else return false
    return true
  }

  const label = trigger?.sign === '/' ? 'Commands' : 'Mentions'
  return { label, suggestions, active, accept, refresh, close, handleKey }
}
