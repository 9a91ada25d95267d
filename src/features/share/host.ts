import type { Credential } from '../../core/credential'
import { whoLocked } from '../../core/managed'
import type { Config } from '../../node/config'

export interface ShareHost {
  config(): Config
  env: NodeJS.ProcessEnv
  credentialFor(url: string): Promise<Credential | undefined>
}

/** Where chats may be published. Throws if there is no such place. */
export function serverOf({ settings, managed }: Config): string {
  if (settings.share === 'disabled')
    throw new Error(`Sharing is turned off by ${whoLocked(managed, 'share') ?? 'the "share" setting'}.`)
  if (!settings.shareUrl)
    throw new Error(
      'There is no share server. Run "tiller share-server" on a machine of your own, and set "shareUrl" to its address. ' +
        'To make a file instead, use "Tiller: Export Chat" or "tiller export".',
    )
  const { origin, pathname } = new URL(settings.shareUrl)
  return origin + pathname.replace(/\/+$/, '')
}
