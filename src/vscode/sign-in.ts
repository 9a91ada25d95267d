import type { Accounts, Way } from '../features/accounts'
import type { Configuration } from './configuration'

export type SignInActions = Record<'signIn' | 'signOut', () => Promise<void>>

/** Says whether the user is now signed in. */
export async function signInTo(_accounts: Accounts, _baseUrl: string, _way: Way): Promise<boolean> {
  return false
}

export function signInActions(_configuration: Configuration): SignInActions {
  return { signIn: async () => undefined, signOut: async () => undefined }
}
