/** The webview's only contact with the extension host. */
import { useLayoutEffect, useRef } from 'preact/hooks'
import type { Prompt } from '../src/protocol/entries'
import type { Command } from '../src/protocol/events'
import type { ChatAddress, FromWebview, SidebarAction, ToWebview } from '../src/protocol/sidebar'

/** What survives while the view is hidden, when VS Code destroys the page. */
interface Saved {
  /** The host reads it to bring an editor tab back after a reload. */
  address?: ChatAddress
  draft?: Required<Prompt>
  /** The user's version of a handoff's brief. */
  brief?: { original: string; edited: string }
}

const api = acquireVsCodeApi<Saved>()

export const post = (message: FromWebview): void => api.postMessage(message)
export const command = (command: Command): void => post({ type: 'command', command })
/** Sends a message in the user's name, with nothing attached. */
export const say = (text: string): void =>
  post({ type: 'send', text, attachments: [], withSelection: false, steer: false })
export const act = (action: SidebarAction): void => post({ type: 'action', action })

export const load = (): Saved | undefined => api.getState()
export const save = (saved: Saved): void => api.setState({ ...load(), ...saved })

/** Passes each message from the host to the latest `handler`, for as long as the component is mounted. */
export function useHostMessages(handler: (message: ToWebview) => void): void {
  const latest = useRef(handler)
  latest.current = handler
  useLayoutEffect(() => {
    const listener = (event: MessageEvent<ToWebview>): void => latest.current(event.data)
    window.addEventListener('message', listener)
    return () => window.removeEventListener('message', listener)
  }, [])
}
