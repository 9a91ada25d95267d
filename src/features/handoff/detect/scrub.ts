/** Takes secrets out of text that is meant for another agent. It would rather hide too much. */
import { REDACTED, withoutSecrets } from '../../../core/redact'
import { secretValues } from '../../../core/secret-values'
import type { Entry } from '../../../protocol/entries'

const NAME = String.raw`(?<!(?:unexpected|invalid) )(?:secret|token|passw(?:or)?d|credentials?|[_-]key|apikey)\w{0,20}`
/** A call, a property, a keyword or a type, where a value might have stood. */
const CODE = String.raw`[\w.$]+\(|[a-z_$]+\.[a-z_$.]+(?![^\s,;)[])|(?:await|new|string|number|null|undefined|true|false)\b`

/** Beyond the well-known shapes, what only might be a secret. What the group of a pattern matches stays. */
const SUSPECTS = [
  new RegExp(String.raw`(${NAME}["']?\s{0,3}[:=](?![=>])\s{0,3})(?!${CODE})(?:"[^"\n]*"|'[^'\n]*'|[^\s"',;]+)`, 'gi'),
  /(--(?:password|token|secret|api-key) )\S+/gi,
  /()(?<![\w+=])(?=[\w+]{0,64}\d)(?=[\w+]{0,64}[A-Za-z])[A-Za-z\d+]{32,}={0,2}/g,
]

/** Gives a function that hides what looks like a secret, and whatever the chat has seen of a secret file. */
export function scrubber(entries: Entry[]): (text: string) => string {
  const values = secretValues(entries)
  return (text) => {
    const known = values.reduce((safe, value) => safe.replaceAll(value, REDACTED), text)
    // What is hidden already must not be taken for a value.
    const suspect = (part: string): string =>
      SUSPECTS.reduce((safe, shape) => safe.replace(shape, `$1${REDACTED}`), part)
    return withoutSecrets(known, {}).split(REDACTED).map(suspect).join(REDACTED)
  }
}
