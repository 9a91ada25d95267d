import type { ComponentChildren, VNode } from 'preact'
import type { FromWebview } from '../../src/protocol/sidebar'
import { post } from '../host'
import './link.css'

export type LinkTarget = Extract<FromWebview, { type: 'open' | 'openUrl' }>

export const fileTarget = ({ path, line }: { path: string; line?: number }): LinkTarget => ({
  type: 'open',
  location: { path, line },
})

/** Never navigates: the host decides what opens. The tooltip tells where the link really leads. */
export function Link({ target, children }: { target: LinkTarget; children: ComponentChildren }): VNode {
  const follow = (event: MouseEvent): void => {
    event.preventDefault()
    // VS Code also opens any link whose click reaches the body, even a prevented one.
    event.stopPropagation()
    post(target)
  }
  const [href, title] = target.type === 'openUrl' ? [target.url, target.url] : ['#open', target.location.path]
  return (
    <a class="link" href={href} title={title} onClick={follow}>
      {children}
    </a>
  )
}
