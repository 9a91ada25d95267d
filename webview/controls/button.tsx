import { provideVSCodeDesignSystem, vsCodeButton } from '@vscode/webview-ui-toolkit'
import { type ComponentChildren, h, type VNode } from 'preact'
import './button.css'

provideVSCodeDesignSystem().register(vsCodeButton())

interface Props {
  secondary?: boolean
  onClick(): void
  children: ComponentChildren
}

export function Button({ secondary, onClick, children }: Props): VNode {
  // The second half of a double click would land on whatever took this button's place, such as the next question.
  const onFirstClick = (event: MouseEvent): void => {
    if (event.detail <= 1) onClick()
  }
  return h(
    'vscode-button',
    { appearance: secondary ? 'secondary' : 'primary', onClick: onFirstClick },
    children,
  ) as VNode
}

export function Buttons({ children }: { children: ComponentChildren }): VNode {
  return <div class="buttons">{children}</div>
}
