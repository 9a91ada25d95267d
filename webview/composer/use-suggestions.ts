import { useLayoutEffect, useState } from 'preact/hooks'
import type { Mention, SlashCommandInfo } from '../../src/protocol/sidebar'
import { post, useHostMessages } from '../host'

export interface Suggestion {
  insert: string
  label: string
  detail: string
  icon?: string
}

/** The word before the caret, when it starts a mention or a command. */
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
  if (/^\/\S*$/.test(beforeCaret)) return { sign: '/', query: beforeCaret.slice(1), start: 0 }
  const match = /(?<=^|[\s(])@(\S*)$/.exec(beforeCaret)
  return match ? { sign: '@', query: match[1] ?? '', start: match.index } : undefined
}

export function useSuggestions(trigger: Trigger | undefined, commands: SlashCommandInfo[]): Suggestion[] {
  const mentions = useMentions(trigger?.sign === '@' ? trigger.query : undefined)
  if (!trigger) return []
  if (trigger.sign === '/') return matchCommands(commands, trigger.query.toLowerCase())
  return mentions.map(({ kind, ...mention }) => ({ ...mention, icon: MENTION_ICONS[kind] }))
}

function matchCommands(commands: SlashCommandInfo[], query: string): Suggestion[] {
  const rank = ({ name }: SlashCommandInfo): number => (name === query ? -1 : name.toLowerCase().indexOf(query))
  return commands
    .filter(({ name }) => name.toLowerCase().includes(query))
    .sort((a, b) => rank(a) - rank(b))
    .map(({ name, description }) => ({ insert: `/${name}`, label: `/${name}`, detail: description }))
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
