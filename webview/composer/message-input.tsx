import type { VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { isComposing } from '../keys'
import { LIST_ID, optionId, SuggestionList } from './suggestion-list'
import type { Completion } from './use-completion'
import type { Draft } from './use-draft'
import './message-input.css'

interface Props {
  draft: Draft
  completion: Completion
  placeholder: string
  onSend(steer: boolean): void
  onRecall(): void
  onEscape(): void
  /** Takes Tab while the box is empty, except right after Escape. */
  onTab?(): void
  /** Comes before the browser moves the focus. */
  onShiftTab?(): void
  onPaste(event: ClipboardEvent): void
}

export function MessageInput(props: Props): VNode {
  const { draft, completion, placeholder, onSend, onRecall, onEscape, onTab, onShiftTab, onPaste } = props
  const lastKey = useRef('')
  const open = completion.suggestions.length > 0
  const { input } = draft

  // When the user gives the view focus, VS Code puts it on the page as a whole. This passes it on, and takes none.
  useLayoutEffect(() => {
    const receive = (): void => {
      if (document.hasFocus() && document.activeElement === document.body) input.current?.focus()
    }
    receive()
    window.addEventListener('focus', receive)
    return () => window.removeEventListener('focus', receive)
  }, [input])

  const takesTab = ({ key, shiftKey, ctrlKey, altKey, metaKey, repeat }: KeyboardEvent): boolean =>
    key === 'Tab' &&
    !(shiftKey || ctrlKey || altKey || metaKey || repeat) &&
    !draft.text &&
    lastKey.current !== 'Escape'

  const handleKey = (event: KeyboardEvent): boolean => {
    if (event.key === 'Enter' && !event.shiftKey) onSend(event.ctrlKey || event.metaKey)
    else if (event.key === 'ArrowUp' && draft.text === '') onRecall()
    else if (onTab && takesTab(event)) onTab()
    // Holding Escape to close the popup must not go on to stop the turn.
    else if (event.key === 'Escape' && !event.repeat) onEscape()
    else return false
    return true
  }

  const onKeyDown = (event: KeyboardEvent): void => {
    const isTaken = !isComposing(event) && (completion.handleKey(event) || handleKey(event))
    lastKey.current = event.key
    if (!isTaken && event.key === 'Tab' && event.shiftKey) onShiftTab?.()
    if (!isTaken) return
    event.preventDefault()
    // VS Code would also run whatever the key is bound to in the editor.
    event.stopPropagation()
  }

  return (
    <>
      {open && <SuggestionList {...completion} />}
      <div class="message-input" data-text={draft.text}>
        <textarea
          ref={input}
          rows={1}
          dir="auto"
          value={draft.text}
          placeholder={placeholder}
          aria-label="Message"
          aria-autocomplete="list"
          aria-haspopup="listbox"
          aria-controls={open ? LIST_ID : undefined}
          aria-activedescendant={open ? optionId(completion.active) : undefined}
          onInput={(event) => {
            draft.setText(event.currentTarget.value)
            completion.refresh()
          }}
          onKeyDown={onKeyDown}
          onKeyUp={completion.refresh}
          onClick={completion.refresh}
          onBlur={completion.close}
          onPaste={onPaste}
        />
      </div>
    </>
  )
}
