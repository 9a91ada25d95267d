/** Tells the secrets among a server's values. They are redacted everywhere, so an ordinary value must not pass for one. */
import { existsSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import { unescape as percentDecode } from 'node:querystring'
import { withoutSecrets } from '../../../core/redact'
import type { Input } from './entry'

const SECRET_WORD =
  /(?:key|token|secret|passw(?:or)?d|passphrase|credentials?)\d*\b|\b(?:pat|pass|cookie|authorization)\b| pwd\b|\bauth$/
/** As in `TOKEN_URL`, which is about a secret without being one. */
const ABOUT_ONE = /\b(?:url|uri|endpoint|host|path|file|dir|id|name|type|mode|header)$/

function isSecretName(name: string): boolean {
  const words = name
    .replace(/(?<=[a-z])(?=[A-Z])|[\W_]+/g, ' ')
    .trim()
    .toLowerCase()
  return SECRET_WORD.test(words) && !ABOUT_ONE.test(words)
}

const isPath = (value: string): boolean => /^[.~]\.?[/\\]/.test(value) || (isAbsolute(value) && existsSync(value))

/** Of a variable, header or option: the value if its name says so, and the credentials of any address in it. */
export function secretsIn(name: string, value = ''): string[] {
  const passwords = Array.from(value.matchAll(/:\/\/[^\s/:@]*:([^\s/]+)@/g), ([, password = '']) => password)
  const parameters = Array.from(value.matchAll(/[?&]([\w-]+)=([^\s&#]+)/g)).flatMap(([, key = '', text = '']) =>
    isSecretName(key) ? text : [],
  )
  // A server may echo a token without its scheme.
  const whole = value.replace(/^(?:Bearer|Basic|Token) +/i, '')
  const isSecret = (isSecretName(name) || /^Bearer /i.test(value)) && !isPath(value)
  return [...(isSecret ? [whole] : []), ...[...passwords, ...parameters].flatMap((text) => [text, percentDecode(text)])]
}

/** Both `--token=VALUE` and `--token VALUE`. */
export const secretsInArguments = (args: string[]): string[] =>
  args.flatMap((arg, index) => {
    const [, name, value] = /^([\w-]+)(?:=|: )(.*)$/s.exec(arg) ?? []
    const before = args[index - 1] ?? ''
    return name
      ? secretsIn(name, value)
      : secretsIn(/^-[\w-]+$/.test(before) && !arg.startsWith('-') ? before : '', arg)
  })

/** Many files leave `password` off a token, so its name and its look count too. */
export function secretsOfInput({ id, description = '', password, options }: Input, value = ''): string[] {
  if (password !== undefined || options) return password ? [value] : []
  const hasKeyShape = !value.includes('://') && withoutSecrets(value, {}) !== value
  return hasKeyShape ? [value] : [id, description].flatMap((name) => secretsIn(name, value))
}
