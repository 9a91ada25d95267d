import type { VNode } from 'preact'
import { useLayoutEffect } from 'preact/hooks'
import { Icon } from '../controls/icon'
import type { Completion } from './use-completion'
import './suggestion-list.css'

export const LIST_ID = 'suggestions'
export const optionId = (index: number): string => `suggestion-${index}`

/** The focus stays in the text box, which names the active option and handles the keys. */
export function SuggestionList({ label, suggestions, active, accept }: Completion): VNode {
  useLayoutEffect(() => {
    document.getElementById(optionId(active))?.scrollIntoView({ block: 'nearest' })
  }, [active])

  return (
    <div
      class="popup suggestions"
      id={LIST_ID}
      role="listbox"
      aria-label={label}
      onMouseDown={(e) => e.preventDefault()}
    >
      {suggestions.map((suggestion, index) => (
        // biome-ignore lint/a11y: an option is reached through the text box, and never takes focus or keys
        <div
          key={suggestion.insert}
          id={optionId(index)}
          role="option"
          aria-selected={index === active}
          onClick={() => accept(suggestion)}
        >
          {suggestion.icon && <Icon name={suggestion.icon} />}
          <span class="ellipsis">{suggestion.label}</span>{' '}
          <span class="suggestion-detail ellipsis" title={suggestion.detail}>
            {suggestion.detail}
          </span>
        </div>
      ))}
    </div>
  )
}
