import type { VNode } from 'preact'
import './icon.css'

export const SKILL_ICON = 'mortar-board'

/** A codicon, for decoration. The one named "loading" spins. */
export function Icon({ name }: { name: string }): VNode {
  return <span class={`icon codicon codicon-${name}`} aria-hidden="true" />
}

interface IconButtonProps {
  icon: string
  label: string
  /** The tooltip, when it says more than the label. */
  title?: string
  class?: string
  disabled?: boolean
  onClick(): void
}

export function IconButton({ icon, label, title = label, class: extra = '', ...rest }: IconButtonProps): VNode {
  return (
    <button type="button" class={`icon-button ${extra}`} aria-label={label} title={title} {...rest}>
      <Icon name={icon} />
    </button>
  )
}
