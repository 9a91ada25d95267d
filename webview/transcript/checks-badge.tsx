import type { VNode } from 'preact'
import { CHECK_STATES, type ChecksEntry } from '../../src/protocol/stuck'
import { Icon } from '../controls/icon'
import { revealHidden } from '../format'
import './checks-badge.css'

const ICONS: Record<ChecksEntry['state'], string> = { passed: 'pass', failing: 'error', unverified: 'question' }

/** What really ran after the last change, whatever the answer above it claims. */
export function ChecksBadge({ state, command }: Omit<ChecksEntry, 'type'>): VNode {
  const detail = command ? revealHidden(command) : 'No check has given a result since the last change.'
  return (
    <p class={`checks checks-${state}`} title={detail}>
      <Icon name={ICONS[state]} />
      <span>{CHECK_STATES[state]}</span>
      {command && <span class="quiet ellipsis">{detail}</span>}
    </p>
  )
}
