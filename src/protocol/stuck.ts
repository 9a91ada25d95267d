/** The words in which every front end tells of a pause, and of what was checked. */
import type { Entry, StuckEntry } from './entries'
import { stepVerb } from './steps'

export type ChecksEntry = Extract<Entry, { type: 'checks' }>

export const ANOTHER_APPROACH = 'Say briefly why that did not work, then take a different approach.'

export const CHECK_STATES: Record<ChecksEntry['state'], string> = {
  passed: 'Checks passed',
  failing: 'Checks failing',
  unverified: 'Not verified',
}

export const PATTERNS: Record<StuckEntry['pattern'], string> = {
  repetition: 'Repetition',
  noProgress: 'No progress',
  lost: 'Lost',
  unverified: 'Finished without testing',
  requested: 'Hand off this work',
}

export function stepLine({ label, outcome }: Omit<StuckEntry['steps'][number], 'callId'>): string {
  return `${stepVerb(label, outcome)} ${label.subject}${outcome === 'failed' ? ' · failed' : ''}`
}

export function spentLine({ steps, tokens, cost, ms }: StuckEntry['spent']): string {
  const seconds = Math.round(ms / 1000)
  return [
    `${steps} ${steps === 1 ? 'step' : 'steps'}`,
    `${tokens.toLocaleString('en')} tokens`,
    cost === undefined ? 'cost unknown' : `$${cost.toFixed(cost > 0 && cost < 0.01 ? 4 : 2)}`,
    seconds < 120 ? `${seconds}\u00a0s` : `${Math.round(seconds / 60)}\u00a0min`,
  ].join(' · ')
}
