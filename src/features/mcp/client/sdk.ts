export type Sdk = typeof import('@modelcontextprotocol/client')

/** It is large, so it loads with the first server. */
export const loadSdk = (): Promise<Sdk> => import('@modelcontextprotocol/client')
