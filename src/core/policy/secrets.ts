/** Which files hold secrets, told by name alone. Letter case never matters, since on many disks it does not. */

const NAMES = [
  /\.env(rc|[._-].*)?/,
  /.+\.env/,
  /id_(rsa|dsa|ecdsa|ed25519)([._-].*)?/,
  /.+\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx)/,
  /[._]netrc|\.pgpass|\.pypirc|\.git-credentials|\.htpasswd|\.vault-token/,
  /\.ssh(\/.*)?|\.gnupg(\/.*)?/,
  /\.aws\/credentials|\.kube\/config|\.docker\/config\.json|\.config\/gh\/hosts\.yml|\.cargo\/credentials(\.toml)?/,
  /proc\/.+\/environ/,
]

// No wildcard crosses a folder unless it says so, which keeps a virtualenv named `.env` readable.
const source = NAMES.map((name) => name.source.replace(/(?<!\\\/)\.([*+])/g, '[^/]$1')).join('|')
const SECRET = new RegExp(`(^|/)(${source})$`, 'i')
const SHAREABLE =
  /[._-](example|sample|template|dist|defaults|schema)(\.\w+)?$|\.(pub|d\.ts)$|(^|\/)(ca|(ca)?cert|(full)?chain|public)\.pem$/i

/** Windows opens `.env.`, `.env ` and `.env::$DATA` as `.env`. */
export const plainSpelling = (path: string): string =>
  path.replaceAll('\\', '/').replace(/(?<=[^./ ])(?:[. ]+|::\$\w+)(?=\/|$)/g, '')

export function isSecretPath(path: string): boolean {
  const plain = plainSpelling(path)
  return SECRET.test(plain) && !SHAREABLE.test(plain)
}
