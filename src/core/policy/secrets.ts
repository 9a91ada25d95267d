/** Which files hold secrets, told by name alone. Letter case never matters, since on many disks it does not. */
import { homedir } from 'node:os'
import { dirname, isAbsolute } from 'node:path'
import { expandHome } from '../paths'
import { realPathOf } from '../shell/disk'

const NAMES = [
  /\.env(rc|[._-].*)?/,
  /.+\.env/,
  /\.dev\.vars(\..+)?/,
  /\.?(credentials|secrets)\.(json|ya?ml|toml)/,
  /.+\.tfstate(\.backup)?/,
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

/** `npm login` keeps its token in the home folder's `.npmrc`. A project's is committed, and holds settings. */
function isUserNpmrc(plain: string): boolean {
  if (!/\/\.npmrc$/i.test(plain)) return false
  const folder = expandHome(dirname(plain))
  return isAbsolute(folder) && realPathOf(folder).toLowerCase() === realPathOf(homedir()).toLowerCase()
}

export function isSecretPath(path: string): boolean {
  const plain = plainSpelling(path)
  return (SECRET.test(plain) && !SHAREABLE.test(plain)) || isUserNpmrc(plain)
}
