import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import type { Chat } from '../../src/protocol/chat'
import { Icon } from '../controls/icon'
import { duration } from '../format'
import './status-line.css'

const TICK_MS = 250

/** Says what a running turn is doing, and for how long it has been at it. */
export function StatusLine({ chat }: { chat: Chat }): VNode {
  const asking = chat.questions.length > 0
  const { text, until } = asking ? { text: 'Waiting for your answer', until: undefined } : activity(chat)
  return (
    <div class="status-line">
      {chat.running && <Icon name={asking ? 'bell' : 'loading'} />}
      <p>
        {/* Always present, since a screen reader announces only changes within it. */}
        <span role="status">{chat.running && text}</span>
        {chat.running && !asking && <Clock key={`${chat.items.length} ${text}`} until={until} />}
      </p>
    </div>
  )
}

function activity({ status, items }: Chat): { text: string; until?: number } {
  if (status) return status
  const last = items.at(-1)
  if (last?.type === 'step' && last.child?.status) return last.child.status
  if (last?.type === 'reasoning' && last.streaming) return { text: 'Thinking' }
  if (last?.type === 'text' && last.streaming) return { text: 'Responding' }
  return { text: 'Working' }
}

/** Counts up from when it was mounted, or down to `until`. */
function Clock({ until }: { until?: number }): VNode {
  const [start] = useState(Date.now)
  const [now, setNow] = useState(start)
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), TICK_MS)
    return () => clearInterval(timer)
  }, [])

  const left = Math.ceil(((until ?? now) - now) / 1000)
  const elapsed = Math.floor((now - start) / 1000)
  if (left > 0) return <span class="status-clock"> · {duration(left)} left</span>
  return <span class="status-clock">{elapsed > 0 && ` · ${duration(elapsed)}`}</span>
}
