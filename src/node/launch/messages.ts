import type { Program } from './child'

export const STREAMS = ['stdout', 'stderr'] as const

export type Order = { id: number } & ({ type: 'start'; program: Program } | { type: 'stop' })

export type News =
  | { type: 'started'; pid: number }
  | { type: 'failed'; message: string; code?: string }
  /** `null` ends the stream. */
  | { type: 'output'; stream: (typeof STREAMS)[number]; bytes: Buffer | null }
  | { type: 'exited'; code: number }

export type Report = { id: number } & News
