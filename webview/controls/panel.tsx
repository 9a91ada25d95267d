import type { ComponentChildren, Ref, VNode } from 'preact'
import './panel.css'

/** A frame for code, a diff or output. */
export function Panel({ children }: { children: ComponentChildren }): VNode {
  return <div class="panel">{children}</div>
}

interface ScrollerProps {
  label: string
  class?: string
  ref?: Ref<HTMLDivElement>
  children: ComponentChildren
}

/** An area that may overflow. It takes focus, so that the keyboard can scroll it. */
export function Scroller({ label, class: extra = '', ref, children }: ScrollerProps): VNode {
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for form controls
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrolling area must be reachable by keyboard
    <div class={`scroller ${extra}`} role="group" aria-label={label} tabIndex={0} ref={ref}>
      {children}
    </div>
  )
}
