import type { VNode } from 'preact'
import type { PermissionLevel } from '../../src/protocol/entries'
import type { SidebarState } from '../../src/protocol/sidebar'
import { Icon } from '../controls/icon'
import { Select } from '../controls/select'
import { act, post } from '../host'

const LEVELS: { value: PermissionLevel; name: string; description: string }[] = [
  {
    value: 'askBeforeEdits',
    name: 'Ask before edits',
    description: 'Asks before every edit, and every command that does more than read.',
  },
  {
    value: 'standard',
    name: 'Standard',
    description: 'Edits the workspace freely. Asks before a command that does more than read.',
  },
  {
    value: 'allowAll',
    name: 'Allow all',
    description: 'Runs commands unasked. Still asks about secrets, and writes outside the workspace.',
  },
]

export function PermissionControl({ level }: { level: SidebarState['permissionLevel'] }): VNode {
  if (level === 'restricted') {
    return (
      <button
        type="button"
        class="text-button"
        title="Trust this workspace to let Tiller edit and run"
        onClick={() => act('manageTrust')}
      >
        <Icon name="lock" />
        <span class="ellipsis">Read-only</span>
      </button>
    )
  }
  return (
    <Select
      label="Permissions"
      icon={level === 'allowAll' ? 'warning' : 'shield'}
      value={level}
      options={LEVELS}
      onChange={(chosen) => post({ type: 'setPermissionLevel', level: chosen })}
    />
  )
}
