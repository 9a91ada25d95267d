import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { type Chat, EMPTY_CHAT } from '../src/protocol/chat'
import type { SessionEvent } from '../src/protocol/events'
import type { Offer } from '../src/protocol/offer'
import { reduce } from '../src/protocol/reduce'
import { type ChatAddress, EMPTY_OFFER, type SidebarState } from '../src/protocol/sidebar'
import { post, save, useHostMessages } from './host'

interface Sidebar {
  /** Absent until the host has answered. */
  state?: SidebarState
  chat: Chat
  address?: ChatAddress
  offer: Offer
  /** Counts the chats that have been opened, so that each starts with a fresh transcript. */
  opened: number
}

/** Mirrors the host. Events are folded once a frame, however fast they arrive. */
export function useSidebar(): Sidebar {
  const [sidebar, setSidebar] = useState<Sidebar>({ chat: EMPTY_CHAT, offer: EMPTY_OFFER, opened: 0 })
  const pending = useRef<SessionEvent[][]>([])

  const fold = (): void => {
    const events = pending.current.splice(0).flat()
    setSidebar((before) => ({ ...before, chat: reduce(before.chat, events) }))
  }

  useHostMessages((message) => {
    switch (message.type) {
      case 'state':
        setSidebar((before) => ({ ...before, state: message.state }))
        break
      case 'offer':
        setSidebar((before) => ({ ...before, offer: message.offer }))
        break
      case 'chat':
        pending.current = []
        save({ address: message.address })
        setSidebar((before) => ({ ...before, chat: message.chat, address: message.address, opened: before.opened + 1 }))
        break
      case 'events':
        if (pending.current.push(message.events) === 1) requestAnimationFrame(fold)
        break
    }
  })
  useLayoutEffect(() => {
    const onFocus = (): void => post({ type: 'focused' })
    post({ type: 'ready' })
    window.addEventListener('focus', onFocus)
    return () => window.removeEventListener('focus', onFocus)
  }, [])
  return sidebar
}
