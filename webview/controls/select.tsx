import type { VNode } from 'preact'
import { Icon } from './icon'
import './select.css'

interface Props<Value> {
  label: string
  icon: string
  value: Value
  options: { value: Value; name: string; description: string }[]
  onChange(value: Value): void
}

/** A native select, since the toolkit's dropdown can show a value other than its own. */
export function Select<Value extends string>({ label, icon, value, options, onChange }: Props<Value>): VNode {
  const chosen = options.find((option) => option.value === value)
  return (
    <span class="text-button select" title={chosen?.description}>
      <Icon name={icon} />
      <span class="ellipsis" aria-hidden="true">
        {chosen?.name}
      </span>
      <Icon name="chevron-down" />
      <select
        aria-label={label}
        value={value}
        onChange={({ currentTarget }) => onChange(options[currentTarget.selectedIndex]?.value ?? value)}
      >
        {options.map((option) => (
          <option key={option.value} value={option.value} title={option.description}>
            {option.name}
          </option>
        ))}
      </select>
    </span>
  )
}
