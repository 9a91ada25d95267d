import type { VNode } from 'preact'
import { useLayoutEffect } from 'preact/hooks'
import { Icon } from '../controls/icon'
import { count } from '../format'
import type { Suggestion } from './suggestion'
import type { Completion } from './use-completion'
import './suggestion-list.css'

export const LIST_ID = 'suggestions'
export const optionId = (index: number): string => `suggestion-${index}`

/** The focus stays in the text box, which names the active option and handles the keys. */
export function SuggestionList({ label, suggestions, omitted, active, accept }: Completion): VNode {
  const activeLabel = suggestions[active]?.label
  useLayoutEffect(() => {
    document.getElementById(optionId(active))?.scrollIntoView({ block: 'nearest' })
  }, [active, activeLabel])

  return (
    <div class="popup suggestions">
      <div id={LIST_ID} role="listbox" aria-label={label} onMouseDown={(event) => event.preventDefault()}>
        {suggestions.map((suggestion, index) => (
          // biome-ignore lint/a11y: an option is reached through the text box, and never takes focus or keys
          <div
            key={suggestion.opens ?? suggestion.insert}
            id={optionId(index)}
            role="option"
            aria-selected={index === active}
            onClick={() => accept(suggestion)}
          >
            <Described {...suggestion} />
          </div>
        ))}
      </div>
      {omitted > 0 && <p class="suggestions-more">{count(omitted, 'more skill')}. Type to search.</p>}
    </div>
  )
}

function Described({ icon, label, detail, tag, summary }: Suggestion): VNode {
  return (
    <>
      <div class="suggestion-line">
        <Icon name={icon} />
        <span class="ellipsis">{label}</span>{' '}
        <span class="suggestion-detail ellipsis" title={detail}>
          {detail}
        </span>{' '}
        {tag && <span class="suggestion-tag">{tag}</span>}
      </div>{' '}
      {summary && (
        <div class="suggestion-summary" title={summary}>
          {summary}
        </div>
      )}
    </>
  )
}
