/** What passes between the host and a script's thread. They take turns, which makes a run repeatable. */

export interface Script {
  name: string
  path: string
  source: string
  origin: string
}

export interface Start {
  script: Script
  args: unknown
  seed: number
}

/** A call without an id awaits no answer. */
export interface Call {
  id?: number
  name: string
  args: unknown[]
}

export interface Answer {
  id: number
  value?: unknown
  error?: string
}

/** What the script did before it had to wait again. */
export interface Progress {
  calls: Call[]
  end?: { value?: unknown; error?: string }
}

export const LIMITS = {
  memoryBytes: 64 * 2 ** 20,
  /** Of computing, without waiting for a call. */
  stretchMs: 5000,
  totalMs: 120_000,
  calls: 20_000,
  /** Of what it sends to the host, its result included: without waiting for a call, and in all. */
  stretchBytes: 16e6,
  totalBytes: 128e6,
}
