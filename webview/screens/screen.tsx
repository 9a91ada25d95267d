import type { ComponentChildren, VNode } from 'preact'
import './screen.css'

/** Fills the transcript's place when there is none to show. */
export function Screen({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <div class="screen">
      <div class="screen-body">
        <Logo />
        <h2>{title}</h2>
        {children}
      </div>
    </div>
  )
}

function Logo(): VNode {
  return (
    <svg class="screen-logo" viewBox="0 0 24 24" aria-hidden="true">
      <path d="M9.5 6.75c3.5 0 4.75-2.4 8.25-2.95" />
      <path d="m18.25 3.7 3.25-.45" stroke-width="2.4" />
      <path d="M9.5 3.5v18H5.25c-1.9 0-3-1.2-3-3.1 0-3.9 4.25-4.4 4.25-9.4V3.5z" />
      <path d="M12.75 15.5c1.55-1.6 3.05-1.6 4.6 0s3.05 1.6 4.6 0" />
    </svg>
  )
}
