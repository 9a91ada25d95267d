/** What proves the user to one endpoint. */
export interface Credential {
  /** A plan's token is good for less of the API than a key is. */
  kind: 'key' | 'chatgpt' | 'oidc'
  /** Refreshed when it is about to expire, or is the one that has just been `rejected`. Throws a `ModelError`. */
  token(signal?: AbortSignal, rejected?: string): Promise<string>
}

/** VS Code's secret storage, or the command line's private file. */
export interface SecretStore {
  get(key: string): PromiseLike<string | undefined>
  store(key: string, value: string): PromiseLike<void>
  delete(key: string): PromiseLike<void>
}
