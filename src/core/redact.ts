/** Shorter values are placeholders such as "ollama", and replacing them would corrupt ordinary text. */
const SHORTEST_KEY = 12

export const REDACTED = '[redacted key]'

export function redactKeys(text: string, keys: Iterable<string>): string {
  let safe = text
  for (const key of keys) if (key.length >= SHORTEST_KEY) safe = safe.replaceAll(key, REDACTED)
  return safe
}

const SECRET_NAME = /(?:key|token|secret|passw(?:or)?d|credentials?)$/i

/** What is matched goes, apart from the first group. */
const SECRETS = [
  /()-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|$)/gs,
  /()\b(?:[sr]k[-_]|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|pypi-|AIza)(?=[\w-]*[\dA-Z])[\w-]{20,}/g,
  /()\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g,
  /()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  /(:\/\/[^\s/:@]*:)[^\s/@]+(?=@)/g,
  /(\b(?:Bearer|Authorization: Basic) +)[\w.~+/=-]{16,}/g,
  /(\b(?:[A-Z\d_]*_(?:PASS|PWD|PW)|PASS|[A-Z\d_]*PASS(?:WORD|WD|PHRASE))=["']?)(?![$[])[^\s"'`]+/g,
  /(\b(?:mysql\w*|mariadb)\b[^\n|;&]{0,200}? -p["']?|\bsshpass -p ?["']?)(?![$[])[^\s"'`]+/g,
  /(\bcurl\b[^\n|;&]{0,200}? (?:-u|--user)[ =]?["']?[^\s:"']+:)(?![$[])[^\s"'`]+/g,
  /(\bpass(?:word|phrase): +)(?=[\w@#%^&*!-]*\d)[\w@#%^&*!-]{4,}(?=[.,;]?(?:\s|$))/gi,
  // Quotes, a digit or a sign tell a value from prose such as "the password is wrong".
  /(\bpass(?:word|phrase) is:? +["'`]?)(?!\[)(?:(?<=["'`])[^\n"'`]+|(?=\S*[\d@#%^&*_])[^\s"'`]*[^\s"'`.,;])/gi,
  // The digit tells a value from code such as `token = readToken()`.
  /((?:(?:api|access|secret|private)[_-]?key|token|secret|passw(?:or)?d)["']? *[:=] *["']?)(?=[\w~+/=!@#%^&*-]{0,500}\d)[^\s"'`,;()]{8,}(?![^\s"'`,;)])/gi,
]

/** For text that goes to another agent: also takes out what merely looks like a secret. */
export function withoutSecrets(text: string, env: NodeJS.ProcessEnv): string {
  const values = Object.entries(env).flatMap(([name, value]) => (value && SECRET_NAME.test(name) ? value : []))
  return SECRETS.reduce((safe, secret) => safe.replace(secret, `$1${REDACTED}`), redactKeys(text, values))
}
