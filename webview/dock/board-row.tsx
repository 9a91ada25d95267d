import type { VNode } from 'preact'
import { useRef } from 'preact/hooks'
import type { ChildRow, Meter } from '../../src/protocol/chat'
import { type ChildState, isActive, isSettled } from '../../src/protocol/entries'
import { costText } from '../../src/protocol/meter'
import type { ChildAction } from '../../src/protocol/sidebar'
import { Icon, IconButton } from '../controls/icon'
import { capitalized, compactNumber, count } from '../format'
import { post } from '../host'

export type Standing = ChildState | 'waiting'

const MAX_NAMED_FILES = 20

/** The most pressing first. Nothing spins: twenty spinners would not be calm. */
export const STATES: Record<Standing, { icon: string; name: string }> = {
  waiting: { icon: 'bell-dot', name: 'waiting' },
  failed: { icon: 'error', name: 'failed' },
  stuck: { icon: 'warning', name: 'stuck' },
  running: { icon: 'play-circle', name: 'working' },
  preparing: { icon: 'gear', name: 'preparing' },
  queued: { icon: 'circle-large-outline', name: 'queued' },
  done: { icon: 'pass-filled', name: 'done' },
  interrupted: { icon: 'debug-pause', name: 'interrupted' },
  cancelled: { icon: 'circle-slash', name: 'cancelled' },
  merged: { icon: 'git-merge', name: 'merged' },
  discarded: { icon: 'trash', name: 'discarded' },
}

/** Its `files` are no test of this, since they miss what the user has done there, and what came just before a crash. */
const hasWorktree = ({ branch, root }: ChildRow): boolean => branch !== undefined && root !== undefined

const BUTTONS: { action: ChildAction; name: string; icon: string; when(row: ChildRow): boolean }[] = [
  { action: 'resumeChild', name: 'Resume', icon: 'play', when: (row) => !isActive(row) && row.state !== 'done' },
  {
    action: 'mergeChild',
    name: 'Merge',
    icon: 'git-merge',
    when: (row) => !isActive(row) && hasWorktree(row),
  },
  { action: 'diffChild', name: 'Diff', icon: 'diff-multiple', when: hasWorktree },
  { action: 'cancelChild', name: 'Cancel', icon: 'stop-circle', when: isActive },
  { action: 'discardChild', name: 'Discard', icon: 'trash', when: (row) => !isActive(row) },
]

export function BoardRow({ row, standing }: { row: ChildRow; standing: Standing }): VNode {
  const { id, title, mode, model, files, meter } = row
  const name = useRef<HTMLButtonElement>(null)
  const settled = isSettled(row)
  const canOpen = row.root !== undefined
  const state = standing === 'waiting' ? 'Waiting for you' : capitalized(STATES[standing].name)
  const doing = settled ? undefined : standing === 'running' ? (row.step ?? row.detail) : row.detail
  const run = (action: ChildAction) => (): void => {
    post({ type: 'childAction', action, id })
    // Most buttons give way to others, and would take the focus with them.
    if (action !== 'diffChild') name.current?.focus()
  }

  return (
    <li class={`child child-${standing} ${settled ? 'child-settled' : ''}`}>
      <button
        ref={name}
        type="button"
        class="changes-name child-name"
        aria-label={canOpen ? `Open ${title}` : undefined}
        aria-disabled={!canOpen}
        tabIndex={canOpen ? 0 : -1}
        title={canOpen ? `${title}\nOpen in an editor tab` : title}
        onClick={canOpen ? run('openChild') : undefined}
      >
        <Icon name={STATES[standing].icon} />
        <span class="ellipsis">{title}</span>
      </button>
      <p class="child-doing ellipsis" title={doing}>
        <span class="child-state">{state}</span>
        {doing && ` · ${doing}`}
      </p>
      <p class="child-facts">
        <span class="ellipsis" title={model}>
          {mode}
        </span>
        {files.length > 0 && <span title={listed(files)}>{count(files.length, 'file')}</span>}
        {meter.input > 0 && <span>{spending(meter)}</span>}
      </p>
      <div class="child-actions">
        {BUTTONS.filter(({ when }) => !settled && when(row)).map(({ action, name, icon }) => (
          <IconButton key={action} icon={icon} label={`${name} ${title}`} title={name} onClick={run(action)} />
        ))}
      </div>
    </li>
  )
}

const spending = (meter: Meter): string =>
  meter.unpriced ? `${compactNumber(meter.input + meter.output)} tokens` : costText(meter)

function listed(files: string[]): string {
  const more = files.length > MAX_NAMED_FILES ? [`and ${files.length - MAX_NAMED_FILES} more`] : []
  return [...files.slice(0, MAX_NAMED_FILES), ...more].join('\n')
}
