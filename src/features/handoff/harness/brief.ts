/** What a CLI is told. It goes to another company's servers, so nothing that looks like a secret goes with it. */
import { REDACTED, redactKeys } from '../../../core/redact'
import type { Attachment, HarnessEntry } from '../../../protocol/entries'

const SECRET_NAME = /(?:key|token|secret|passw(?:or)?d|credentials?)$/i

/** What is matched goes, apart from the first group. */
const SECRETS = [
  /()-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|$)/gs,
  /()\b(?:[sr]k[-_]|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|pypi-|AIza)(?=[\w-]*[\dA-Z])[\w-]{20,}/g,
  /()\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g,
  /()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  /(:\/\/[^\s/:@]*:)[^\s/@]+(?=@)/g,
  /(\b(?:Bearer|Authorization: Basic) +)[\w.~+/=-]{16,}/g,
  // The digit tells a value from code such as `token = readToken()`.
  /((?:(?:api|access|secret|private)[_-]?key|token|secret|passw(?:or)?d)["']? *[:=] *["']?)(?=[\w~+/=!@#%^&*-]*\d)[^\s"'`,;()]{8,}(?![^\s"'`,;)])/gi,
]

export function withoutSecrets(text: string, env: NodeJS.ProcessEnv): string {
  const values = Object.entries(env).flatMap(([name, value]) => (value && SECRET_NAME.test(name) ? value : []))
  return SECRETS.reduce((safe, secret) => safe.replace(secret, `$1${REDACTED}`), redactKeys(text, values))
}

/** The command in the last line of the form "Check: `COMMAND`". In a one-line brief, it may end that line. */
export function checkIn(brief: string): string | undefined {
  return [...brief.matchAll(/(?:^|\s)Check: *(`+)(.+?)\1\.?[ \t\r]*$/gm)].at(-1)?.[2]?.trim()
}

/** Adds what the CLI cannot know: how the check went after its last turn, and what it will be held to. */
export function completeBrief(brief: string, check: string | undefined, earlier: HarnessEntry | undefined): string {
  return [
    brief.trim(),
    earlier?.failure && `After your last turn, \`${earlier.check}\` failed:\n${earlier.failure}`,
    check && check !== checkIn(brief) && `Check: \`${check}\``,
  ]
    .filter(Boolean)
    .join('\n\n')
}

/** A file is only named, since the CLI can read it. The user's words come last, so that their check counts. */
export function withAttachments(brief: string, attachments: Attachment[] = []): string {
  const context = attachments.flatMap(({ label, location, text }) =>
    location ? `This concerns ${label}.` : text ? `${label}:\n${text}` : [],
  )
  return [...context, brief].join('\n\n')
}
