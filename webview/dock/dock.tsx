import type { VNode } from 'preact'
import type { Chat } from '../../src/protocol/chat'
import type { SidebarState } from '../../src/protocol/sidebar'
import { Composer } from '../composer/composer'
import { useDraft } from '../composer/use-draft'
import { Button, Buttons } from '../controls/button'
import { Callout } from '../controls/callout'
import { act } from '../host'
import { Changes } from './changes'
import { QuestionCard } from './question'
import { Queue } from './queue'
import { Redo } from './redo'
import './dock.css'

interface Props {
  chat: Chat
  state?: SidebarState
  canChat: boolean
  onSent(): void
}

/** The composer, and above it whatever waits on the user. The draft lives here, so typing renders nothing else. */
export function Dock({ chat, state, canChat, onSent }: Props): VNode {
  const draft = useDraft()
  const [question] = chat.questions
  const rewind = chat.rewinds.at(-1)
  const blocked = state?.blocked

  return (
    <div class="dock column">
      {blocked && (
        <Callout level="warning" text={blocked.message} announce>
          <Buttons>
            <Button onClick={() => act(blocked.action)}>{blocked.button}</Button>
          </Buttons>
        </Callout>
      )}
      {/* Keyed, so that neither focus nor typed text carries over to the next question. */}
      {question && (
        <QuestionCard key={question.id} question={question} more={chat.questions.length - 1} onAnswered={draft.focus} />
      )}
      {rewind && !chat.running && <Redo rewind={rewind} onRedone={draft.focus} />}
      <Changes running={chat.running} onSettled={draft.focus} />
      {chat.queue.length > 0 && <Queue prompts={chat.queue} draft={draft} />}
      {state && canChat && <Composer chat={chat} state={state} draft={draft} onSent={onSent} />}
    </div>
  )
}
