import { useState } from 'preact/hooks'
import type { Offer } from '../../src/protocol/offer'
import { fileTarget } from '../controls/link'
import { post } from '../host'
import type { Suggestion, Suggestions } from './suggestion'
import type { Draft } from './use-draft'
import { findTrigger, useSuggestions } from './use-suggestions'

/** The popup for `@` and `/`. */
export interface Completion extends Suggestions {
  active: number
  accept(suggestion: Suggestion): void
  /** To be called when the text or the caret may have changed. */
  refresh(): void
  /** Opens the popup on the skills alone, at the end of the message. */
  browseSkills(): void
  close(): void
  /** Returns whether the popup took the key. */
  handleKey(event: KeyboardEvent): boolean
}

export function useCompletion(draft: Draft, offer: Offer): Completion {
  const [cursor, setCursor] = useState({ beforeCaret: '', active: 0, open: false, skillsOnly: false })
  const current = cursor.open && draft.text.startsWith(cursor.beforeCaret)
  const trigger = current ? findTrigger(cursor.beforeCaret) : undefined
  const found = useSuggestions(trigger, offer, cursor.skillsOnly)
  const { suggestions } = found
  const active = Math.min(cursor.active, suggestions.length - 1)

  const close = (): void => setCursor((before) => ({ ...before, open: false }))
  const move = (by: number): void =>
    setCursor({ ...cursor, active: (active + by + suggestions.length) % suggestions.length })

  const refresh = (): void => {
    const input = draft.input.current
    const beforeCaret = input?.value.slice(0, input.selectionStart) ?? ''
    setCursor((before) => {
      if (before.beforeCaret === beforeCaret) return before
      const skillsOnly = before.skillsOnly && findTrigger(beforeCaret)?.sign === '/'
      return { beforeCaret, active: 0, open: true, skillsOnly }
    })
  }

  const browseSkills = (): void => {
    const input = draft.input.current
    if (!input) return
    if (findTrigger(input.value)?.sign !== '/') input.value += /\S$/.test(input.value) ? ' /' : '/'
    input.focus()
    input.setSelectionRange(input.value.length, input.value.length)
    draft.setText(input.value)
    setCursor({ beforeCaret: input.value, active: 0, open: true, skillsOnly: true })
  }

  const accept = ({ insert, opens }: Suggestion): void => {
    if (opens) {
      post(fileTarget({ path: opens }))
      close()
      return
    }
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
    if (key === 'Enter' && trigger?.sign === '/' && chosen.insert === draft.text.slice(trigger.start)) return false
    if (key === 'Enter' || key === 'Tab') accept(chosen)
    else if (key === 'ArrowDown') move(1)
    else if (key === 'ArrowUp') move(-1)
    else if (key === 'Escape') close()
    else return false
    return true
  }

  return { ...found, active, accept, refresh, browseSkills, close, handleKey }
}
