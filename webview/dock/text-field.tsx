import type { VNode } from 'preact'
import { isComposing } from '../keys'
import './question.css'

interface TextFieldProps {
  label: string
  value: string
  onInput(value: string): void
  /** Not called while the field is blank. */
  onEnter(): void
}

export function TextField({ label, value, onInput, onEnter }: TextFieldProps): VNode {
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || isComposing(event) || !value.trim()) return
    // Focus moves on to the composer, which must not receive this key as a new line.
    event.preventDefault()
    onEnter()
  }
  return (
    <input
      class="question-field"
      aria-label={label}
      placeholder={label}
      value={value}
      onInput={(event) => onInput(event.currentTarget.value)}
      onKeyDown={onKeyDown}
    />
  )
}
