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
      <path d="M6.25 4.5V21H4.5A2.75 2.75 0 0 1 1.75 18.25v-1.5c0-2.2 2-3.75 4.5-3.75M6.25 7c4 0 5-2.3 9-2.9M9.25 11.25h13.25c-.8 4.4-3.75 7-8.25 7h-5z" />
      <path d="m15.5 4.05 4-.55" stroke-width="2.2" />
    </svg>
  )
}
