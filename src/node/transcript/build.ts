import { REDACTED } from '../../core/redact'
import { secretValues } from '../../core/secret-values'
import { mapStrings, oneLine, plural, withoutControls } from '../../core/text'
import type { Entry } from '../../protocol/entries'
import { type Part, TRANSCRIPT_VERSION, type Transcript } from './format'
import { homePattern } from './home'
import { partsOf } from './parts'
import { secretHider } from './secrets'

/** `redactKeys` takes out Tiller's own keys. The log has none, except those that became keys later. */
export function transcriptOf(
  entries: Entry[],
  env: NodeJS.ProcessEnv,
  redactKeys: (text: string) => string,
): Transcript {
  const hideSecrets = secretHider(secretValues(entries).map(withoutControls), env)
  const home = homePattern(env)
  const redacted = { secrets: 0, paths: 0 }
  function clean(text: string): string {
    // Colour codes go first, since one may stand in the middle of a secret.
    const safe = hideSecrets(redactKeys(withoutControls(text)))
    redacted.secrets += safe.split(REDACTED).length - 1
    return safe.replace(home, () => {
      redacted.paths++
      return '~'
    })
  }

  const parts = partsOf(entries).map(({ type, ...fields }) => ({ type, ...mapStrings(fields, clean) }) as Part)
  if (parts.length === 0) throw new Error('This chat has no messages yet.')
  // The title in the history may come from a message that was rewound.
  const named = entries.findLast((entry) => entry.type === 'title')
  const title = named ? clean(named.title) : parts.find((part) => part.type === 'user')?.text
  return { version: TRANSCRIPT_VERSION, title: oneLine(title ?? '', 80) || 'Untitled chat', redacted, parts }
}

export const redactionsOf = ({ redacted }: Transcript): string =>
  `${plural(redacted.secrets, 'secret')} and ${plural(redacted.paths, 'home path')} redacted`
