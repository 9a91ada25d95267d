import type { VNode } from 'preact'
import { useRef, useState } from 'preact/hooks'
import type { ModeInfo } from '../../src/protocol/offer'
import { Select } from '../controls/select'
import { capitalized } from '../format'
import { command } from '../host'

const ICONS = new Map([
  ['build', 'tools'],
  ['plan', 'checklist'],
  ['compose', 'type-hierarchy-sub'],
  ['orchestrator', 'organization'],
])

const choose = (mode: string): void => command({ type: 'configure', mode })

export function ModeSelect({ current, modes }: { current: string; modes: ModeInfo[] }): VNode {
  // A chat stays in a mode whose file is gone, and must not seem to be in another.
  const all = modes.some(({ name }) => name === current) ? modes : [...modes, { name: current, description: '' }]
  const options = all.map(({ name, description }) => ({ value: name, name: capitalized(name), description }))
  return (
    <Select label="Mode" icon={ICONS.get(current) ?? 'person'} value={current} options={options} onChange={choose} />
  )
}

interface ModeCycle {
  /** Absent when there is no other mode to go to. */
  next?(): void
  /** For a screen reader, which would not otherwise tell of a change outside the focus. */
  announcement?: string
}

export function useModeCycle(current: string, modes: ModeInfo[]): ModeCycle {
  const [isUsed, setUsed] = useState(false)
  /** Not yet confirmed by the host. A quick second press goes on from here. */
  const asked = useRef<string | undefined>(undefined)
  if (asked.current === current) asked.current = undefined

  const next = (): void => {
    const index = modes.findIndex(({ name }) => name === (asked.current ?? current))
    asked.current = modes[(index + 1) % modes.length]?.name ?? current
    choose(asked.current)
    setUsed(true)
  }
  return {
    next: modes.length > 1 ? next : undefined,
    announcement: isUsed ? `${capitalized(current)} mode. To move on, press Escape and then Tab.` : undefined,
  }
}
