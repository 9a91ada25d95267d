import { useLayoutEffect, useState } from 'preact/hooks'
import type { Offer } from '../../src/protocol/offer'
import type { Mention } from '../../src/protocol/sidebar'
import { post, useHostMessages } from '../host'
import { slashSuggestions } from './slash-suggestions'
import type { Suggestions } from './suggestion'

/** The word before the caret, when it starts a mention, a command or a skill. */
export interface Trigger {
  sign: '@' | '/'
  query: string
  start: number
}

const MENTION_ICONS: Record<Mention['kind'], string> = {
  file: 'file',
  folder: 'folder',
  problems: 'warning',
  changes: 'git-compare',
}

export function findTrigger(beforeCaret: string): Trigger | undefined {
  // A second slash makes it a path.
  const slash = /(?<=^|\s)\/([^\s/]*)$/.exec(beforeCaret)
  const match = slash ?? /(?<=^|[\s(])@(\S*)$/.exec(beforeCaret)
  return match ? { sign: slash ? '/' : '@', query: match[1] ?? '', start: match.index } : undefined
}

export function useSuggestions(trigger: Trigger | undefined, offer: Offer, skillsOnly: boolean): Suggestions {
  const mentions = useMentions(trigger?.sign === '@' ? trigger.query : undefined)
  const isSlash = trigger?.sign === '/'
  useLayoutEffect(() => {
    if (isSlash) post({ type: 'refreshOffer' })
  }, [isSlash])

  if (isSlash) {
    const isLeading = trigger.start === 0
    return slashSuggestions(offer, trigger.query, { withCommands: isLeading && !skillsOnly, strict: !isLeading })
  }
  const suggestions = trigger ? mentions.map(({ kind, ...rest }) => ({ ...rest, icon: MENTION_ICONS[kind] })) : []
  return { label: 'Mentions', suggestions, omitted: 0 }
}

/** The previous list stays until the answer to the current query comes, so that the popup does not flicker. */
function useMentions(query: string | undefined): Mention[] {
  const [mentions, setMentions] = useState<Mention[]>([])
  useLayoutEffect(() => {
    if (query === undefined) setMentions([])
    else post({ type: 'findMentions', query })
  }, [query])
  useHostMessages((message) => {
    if (message.type === 'mentions' && message.query === query) setMentions(message.mentions)
  })
  return mentions
}
