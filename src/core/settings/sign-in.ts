import * as z from 'zod/mini'
import { setting, url } from './setting'

export const DEFAULT_SCOPE = 'openid email offline_access'

const Issuer = z.object({
  issuer: url,
  clientId: z.string().check(z.minLength(1)),
  scope: setting(z.string(), 'What to ask for, separated by spaces.', DEFAULT_SCOPE),
  resource: setting(z.string(), 'Whom the access token is for, if the provider has to be told.'),
})

/** An OpenID provider, and what Tiller asks it for. */
export type Issuer = z.infer<typeof Issuer>

export const SIGN_IN_SETTINGS = {
  signIn: setting(
    z.record(url, Issuer),
    'Endpoints behind single sign-on. Maps the URL of a model gateway or share server to its OpenID `issuer` and `clientId`, and optionally a `scope` and `resource`.',
  ),
}
