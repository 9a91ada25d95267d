import type { VNode } from 'preact'
import { useRef } from 'preact/hooks'
import type { Chat } from '../../src/protocol/chat'
import type { Offer } from '../../src/protocol/offer'
import type { SidebarState } from '../../src/protocol/sidebar'
import { Composer } from '../composer/composer'
import { useDraft } from '../composer/use-draft'
import { Button, Buttons } from '../controls/button'
import { Callout } from '../controls/callout'
import { act } from '../host'
import { Board } from './board'
import { Changes } from './changes'
import { GoalCard } from './goal'
import { Handoff } from './handoff'
import { Phases } from './phases'
import { ProposalCard } from './proposal'
import { QuestionCard } from './question'
import { Queue } from './queue'
import { Redo } from './redo'
import { SuggestionCard } from './suggestion'
import { Tasks } from './tasks'
import { WorkflowCard } from './workflow'
import './dock.css'

interface Props {
  chat: Chat
  state?: SidebarState
  offer: Offer
  canChat: boolean
  onSent(): void
}

/** The composer, and above it whatever waits on the user. The draft lives here, so typing renders nothing else. */
export function Dock({ chat, state, offer, canChat, onSent }: Props): VNode {
  const draft = useDraft()
  const cards = useRef<HTMLDivElement>(null)
  const [question] = chat.questions
  const rewind = chat.rewinds.at(-1)
  const blocked = state?.blocked
  const { tasks = [], phase, proposal, goal } = chat.work
  const waiting = proposal?.approved || chat.running ? undefined : proposal
  const stuck = chat.running ? undefined : chat.stuck
  const suggestion = chat.running ? undefined : chat.suggestions[0]
  const crowded = Boolean(question ?? waiting ?? suggestion ?? stuck)
  const onCarriedOn = (): void => {
    draft.focus()
    onSent()
  }
  // Going back from the cards' start reaches what waits at once, however many files and tasks they list.
  const skipCards = crowded ? () => cards.current?.focus() : undefined

  return (
    <div class="dock column">
      {blocked && (
        <Callout level="warning" text={blocked.message} announce>
          <Buttons>
            <Button onClick={() => act(blocked.action)}>{blocked.button}</Button>
          </Buttons>
        </Callout>
      )}
      {phase && chat.mode === 'compose' && <Phases current={phase} />}
      {/* Keyed, so that neither focus nor typed text carries over to the next question. */}
      {question && (
        <QuestionCard key={question.id} question={question} more={chat.questions.length - 1} onAnswered={draft.focus} />
      )}
      {waiting && <ProposalCard proposal={waiting} onApproved={onCarriedOn} />}
      {suggestion && (
        <SuggestionCard
          key={suggestion.id}
          suggestion={suggestion}
          more={chat.suggestions.length - 1}
          onDecided={onCarriedOn}
        />
      )}
      {stuck && <Handoff key={stuck.brief} stuck={stuck} harnesses={offer.harnesses} onChosen={onCarriedOn} />}
      {rewind && !chat.running && <Redo rewind={rewind} onRedone={draft.focus} />}
      <div class="dock-cards" ref={cards} tabIndex={-1}>
        {goal && (
          <GoalCard goal={goal} canResume={!chat.running && !waiting} onCleared={draft.focus} onResumed={onCarriedOn} />
        )}
        {chat.workflow && <WorkflowCard run={chat.workflow} isIdle={!chat.running} onActed={onCarriedOn} />}
        {tasks.length > 0 && <Tasks tasks={tasks} crowded={crowded} />}
        {chat.children.length > 0 && <Board rows={chat.children} questions={chat.questions} />}
        <Changes running={chat.running} onSettled={draft.focus} />
        {chat.queue.length > 0 && <Queue prompts={chat.queue} draft={draft} />}
      </div>
      {state && canChat && (
        <Composer chat={chat} state={state} offer={offer} draft={draft} onSent={onSent} onShiftTab={skipCards} />
      )}
    </div>
  )
}
