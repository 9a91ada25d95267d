/** Keeps a sign-in's access token fresh. */
import { once } from 'node:events'
import type { Credential } from '../../core/credential'
import { ModelError } from '../../core/model'
import { discover, isRefusal, loadClient, reasonOf, resourceOf, toGrant } from './issuer'
import type { Grant, Keyring } from './keyring'

const MARGIN_MS = 60_000

const lasts = ({ expiresAt = Infinity }: Grant, ms: number): boolean => expiresAt > Date.now() + ms

/** `counts` says whether a stored sign-in is of the kind that the endpoint wants now. */
export function tokenSource(
  keyring: Keyring,
  endpoint: string,
  counts: (grant: Grant) => boolean,
): Credential['token'] {
  const signInNeeded = (why: string): ModelError =>
    new ModelError('auth', `${why} Run "Tiller: Sign In" in VS Code, or "tiller login ${endpoint}" in a terminal.`)

  function valid(grant?: Grant): Grant {
    if (grant && counts(grant)) return grant
    throw signInNeeded(`You are not signed in to ${endpoint}.`)
  }

  const renew = (worn: Grant): Promise<string> =>
    keyring.hold(endpoint, async ({ grant: held, isStale, replace }) => {
      if (isStale) throw signInNeeded('Another window has changed the sign-in, and this one has not been told.')
      const grant = valid(held)
      if (grant.accessToken !== worn.accessToken && lasts(grant, 0)) return grant.accessToken
      if (!grant.refreshToken) throw signInNeeded(`Your sign-in to ${endpoint} has ended.`)
      const { refreshTokenGrant } = await loadClient()
      const tokens = await refreshTokenGrant(await discover(grant.from), grant.refreshToken, resourceOf(grant.from))
      await replace(toGrant(tokens, grant))
      return tokens.access_token
    })

  return async (signal, rejected) => {
    const grant = valid(await keyring.grant(endpoint))
    const isGoodFor = (ms: number): boolean => grant.accessToken !== rejected && lasts(grant, ms)
    if (isGoodFor(MARGIN_MS)) return grant.accessToken
    signal?.throwIfAborted()
    const renewed = renew(grant).catch((error: unknown) => {
      if (isRefusal(error)) throw signInNeeded(`Your sign-in to ${endpoint} has ended (${reasonOf(error)}).`)
      if (isGoodFor(0)) return grant.accessToken
      if (error instanceof ModelError) throw error
      throw new ModelError(
        'unreachable',
        `The sign-in could not be renewed at ${grant.from.issuer}: ${reasonOf(error)}`,
      )
    })
    // Stopping ends only the wait. The old refresh token may be spent already, so the new one has to be stored.
    if (signal) await Promise.race([renewed, once(signal, 'abort')])
    signal?.throwIfAborted()
    return renewed
  }
}
