import type { VNode } from 'preact'
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks'
import type { Chat } from '../../src/protocol/chat'
import { IconButton } from '../controls/icon'
import { Scroller } from '../controls/panel'
import { TranscriptContext, type TranscriptScope } from './context'
import { currentOffer } from './notice'
import { Rows } from './rows'
import { StatusLine } from './status-line'
import { useFollow } from './use-follow'
import './transcript.css'

interface Props {
  chat: Chat
  canFork: boolean
  /** Counts the messages sent from the composer. Each brings the end into view. */
  sent: number
}

export function Transcript({ chat, canFork, sent }: Props): VNode {
  const scroller = useRef<HTMLDivElement>(null)
  const { following, resume, pause } = useFollow(scroller)
  const scope = useMemo<TranscriptScope>(
    () => ({ scroller, toggled: new Map(), prefix: '', canFork, holdStill: pause }),
    [canFork, pause],
  )
  useLayoutEffect(resume, [resume, sent])

  const jump = (): void => {
    // The button is about to vanish, and would take the focus with it.
    scroller.current?.focus({ preventScroll: true })
    resume()
  }

  return (
    <div class={following ? 'transcript following' : 'transcript'}>
      <Scroller label="Transcript" ref={scroller}>
        <div class="column">
          <TranscriptContext.Provider value={scope}>
            <Rows items={chat.items} offer={currentOffer(chat)} />
          </TranscriptContext.Provider>
          <StatusLine chat={chat} />
        </div>
      </Scroller>
      {!following && <IconButton icon="arrow-down" label="Jump to latest" class="jump" onClick={jump} />}
    </div>
  )
}
