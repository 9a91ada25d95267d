import { REDACTED, withoutSecrets } from '../../core/redact'

const SHORTEST_VARIABLE = 8
const SHORTEST_START = 6

const VARIABLE = String.raw`(?:[A-Z\d]{1,40}_){0,8}(?:[A-Z]{0,20}(?:KEY|TOKEN|SECRET|PASSW(?:OR)?D)|PASS|CREDENTIALS?|AUTH|DSN|SALT|COOKIE)(?:_(?:BASE|\d+))?`
const SECRET_VARIABLE = new RegExp(`^${VARIABLE}$`, 'i')

/** It goes before the well-known shapes, which would take only its first word. */
const QUOTED = new RegExp(String.raw`(\b${VARIABLE}(?:=|: ))(?:"(?![$])[^"\n]+"|'[^'\n]+')`, 'g')
/** The first and last lines of a private key, which must stay to mark any other. */
const ARMOUR = /^-+(BEGIN|END) /

/** Values that only their names give away. What the group of a pattern matches stays. */
const NAMED = [
  new RegExp(String.raw`(\b${VARIABLE}(?:=|: (?=\S+$)))(?![$[{=])[^\s"'\x60]+`, 'gm'),
  /((?:secret|token|passw(?:or)?d|(?:api|access|secret|private)[_-]?key)["']? {0,3}[:=] {0,3}["'])(?![$[{])[^\s"']{4,}(?=["'])/gi,
  /((?:pass(?:word|wd|phrase)?|pwd|secret)["']? {0,3}[:=] {0,3}(["']))(?![$[{])[^\n"']{4,200}(?=\2)/gi,
  // Alone on its line, as in a file of settings. Code such as `password = getPassword()` stays.
  /(^[\t +-]{0,40}(?:\w{1,40}[_.])?(?:pass(?:word|wd|phrase)?|pwd|secret) {0,3}[:=] {0,3})(?![$[{]|(?:string|null|none|true|false|undefined)$)[^\s"'`().;,]{6,}$/gim,
  /(\bAuthorization["']?: ["']?\w+ |\b(?:AccountKey|SharedAccessKey)=)(?![$[{<])[\w.~+/=-]{12,}/gi,
  /(--(?:password|token|secret|api-key)[ =]["']?)(?![$[<-])[^\s"'`]+/gi,
]

/** Gives a function that hides these values, those of the environment's secrets, and what looks like a secret. */
export function secretHider(values: string[], env: NodeJS.ProcessEnv): (text: string) => string {
  const inEnv = Object.entries(env).flatMap(([name, value = '']) =>
    SECRET_VARIABLE.test(name) && value.length >= SHORTEST_VARIABLE ? value : [],
  )
  const known = [...new Set([...values, ...inEnv])]
    .filter((value) => value.length >= SHORTEST_START && !REDACTED.includes(value) && !ARMOUR.test(value))
    .sort((a, b) => b.length - a.length)
  return (text) => {
    const withoutKnown = known.reduce((safe, value) => withoutStart(safe.replaceAll(value, REDACTED), value), text)
    const withoutShapes = withoutSecrets(withoutKnown.replace(QUOTED, `$1${REDACTED}`), env)
    return NAMED.reduce((safe, shape) => safe.replace(shape, `$1${REDACTED}`), withoutShapes)
  }
}

/** A step's subject may have been clipped in the middle of a secret. */
function withoutStart(text: string, secret: string): string {
  const start = text.endsWith('…') ? text.lastIndexOf(secret.slice(0, SHORTEST_START)) : -1
  return start >= 0 && secret.startsWith(text.slice(start, -1)) ? `${text.slice(0, start)}${REDACTED}…` : text
}
