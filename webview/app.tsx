import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { Dock } from './dock/dock'
import { DemoBanner } from './screens/demo-banner'
import { EmptyChat } from './screens/empty-chat'
import { FirstRun } from './screens/first-run'
import { Transcript } from './transcript/transcript'
import { useSidebar } from './use-sidebar'

export function App(): VNode {
  const { state, chat, offer, address, opened } = useSidebar()
  const [sent, setSent] = useState(0)
  const started = chat.items.length > 0 || chat.running
  const canChat = started || state?.model !== undefined || state?.demo === true

  return (
    <>
      {state?.demo && <DemoBanner />}
      {state && !canChat && <FirstRun localServers={state.localServers} />}
      {state &&
        canChat &&
        (started ? <Transcript key={opened} chat={chat} canFork={!address?.child} sent={sent} /> : <EmptyChat />)}
      <Dock chat={chat} state={state} offer={offer} canChat={canChat} onSent={() => setSent(sent + 1)} />
    </>
  )
}
