/** What a chat has seen of secret files, which may turn up again anywhere in it. */
import type { Entry } from '../protocol/entries'
import { isSecretPath } from './policy/secrets'

const SHORTEST_VALUE = 6

export const namesSecretFile = (command: string): boolean => command.split(/[\s'"<>|;&=()]+/).some(isSecretPath)

/** The value on each line, the longest first. */
export function secretValues(entries: Entry[]): string[] {
  return secretTexts(entries)
    .flatMap((text) => text.split('\n'))
    .map((line) => line.replace(/^(?:\d+[→:]|[+-])?(?:[^=:]*[=:])?\s*["']?/, '').replace(/["',\s]{1,9}$/, ''))
    .filter((value) => value.length >= SHORTEST_VALUE)
    .sort((a, b) => b.length - a.length)
}

function secretTexts(entries: Entry[]): string[] {
  return entries.flatMap((entry): string[] => {
    if (entry.type === 'child') return secretTexts([entry.entry])
    if (entry.type === 'user')
      return (entry.attachments ?? []).flatMap(({ location, label, text = '' }) =>
        isSecretPath(location?.path ?? label) ? text : [],
      )
    if (entry.type !== 'result') return []
    const { view, memo, text } = entry
    if (view?.type === 'diff') return isSecretPath(view.location.path) ? [view.patch] : []
    if (view?.type === 'terminal') return namesSecretFile(view.command) && entry.outcome === 'ok' ? [view.output] : []
    if (view?.type === 'locations') return view.locations.flatMap((hit) => (isSecretPath(hit.path) && hit.text) || [])
    return memo?.seen && isSecretPath(memo.seen.path) ? [text] : []
  })
}
