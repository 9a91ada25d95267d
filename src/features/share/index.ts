import type { Credential } from '../../core/credential'
import type { Feature } from '../../core/feature'
import type { Config } from '../../node/config'

export interface ShareHost {
  config(): Config
  env: NodeJS.ProcessEnv
  credentialFor(url: string): Promise<Credential | undefined>
}

export function shareFeature(_host: ShareHost): Feature {
  return {}
}
