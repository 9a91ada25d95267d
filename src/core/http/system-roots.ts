/** Node trusts its own list of authorities, while a company installs its own in the system's. */
import { readFile } from 'node:fs/promises'

/** Debian, Alpine and Arch; Fedora; SUSE. */
const BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/ca-bundle.pem']

export function isUntrusted({ code = '' }: { code?: string }): boolean {
  return /SELF_SIGNED_CERT|UNABLE_TO_(GET_ISSUER_CERT|VERIFY_LEAF)/.test(code)
}

/** Before 22.15, Node cannot read the stores of Windows and macOS. */
export async function systemRoots(): Promise<string[]> {
  const tls: object & { getCACertificates?(type: 'system'): string[] } = await import('node:tls')
  const paths = process.env.SSL_CERT_FILE ? [process.env.SSL_CERT_FILE] : BUNDLES
  const bundles = await Promise.all(paths.map((path) => readFile(path, 'utf8').catch(() => [])))
  return [...(tls.getCACertificates?.('system') ?? []), ...bundles.flat()]
}
