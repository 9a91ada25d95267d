import type { ComponentChildren, VNode } from 'preact'
import { Icon } from './icon'
import './callout.css'

interface Props {
  level: 'info' | 'warning' | 'error'
  text: string
  /** Has a screen reader speak it as it appears. */
  announce?: boolean
  children?: ComponentChildren
}

/** A message from Tiller itself, with its remedies beneath. */
export function Callout({ level, text, announce, children }: Props): VNode {
  return (
    <div class={`callout callout-${level}`}>
      <Icon name={level} />
      <div class="callout-body">
        <p role={announce ? 'alert' : undefined}>{text}</p>
        {children}
      </div>
    </div>
  )
}
