const CODES = { authRequired: -32000, notFound: -32002, invalid: -32602, internal: -32603 }

export const HOW_TO_CONNECT =
  'Run "tiller login" in a terminal, or give the agent a key in its environment, such as OPENAI_API_KEY. ' +
  'TILLER_BASE_URL and TILLER_MODEL name another endpoint and model.'

/** An error for which the protocol has a code. */
export class Failure extends Error {
  constructor(
    readonly kind: keyof typeof CODES,
    message: string,
  ) {
    super(message)
  }
}

export const codeOf = (error: unknown): number => CODES[error instanceof Failure ? error.kind : 'internal']
