import type { VNode } from 'preact'
import { useLayoutEffect, useState } from 'preact/hooks'
import type { Chat } from '../../src/protocol/chat'
import type { Attachment } from '../../src/protocol/entries'
import type { Offer } from '../../src/protocol/offer'
import type { SidebarState } from '../../src/protocol/sidebar'
import { Callout } from '../controls/callout'
import { Chip } from '../controls/chip'
import { IconButton, SKILL_ICON } from '../controls/icon'
import { command, post } from '../host'
import { MODIFIER } from '../keys'
import { MessageInput } from './message-input'
import { ContextMeter } from './meter'
import { ModeSelect, useModeCycle } from './mode'
import { ModelButton } from './model-button'
import { PermissionControl } from './permission-level'
import { useCompletion } from './use-completion'
import type { Draft } from './use-draft'
import { useImageInput } from './use-image-input'
import './composer.css'

interface Props {
  chat: Chat
  state: SidebarState
  offer: Offer
  draft: Draft
  onSent(): void
  onShiftTab?(): void
}

export function Composer({ chat, state, offer, draft, onSent, onShiftTab }: Props): VNode {
  const images = useImageInput(draft)
  const [selection, dropSelection] = useSelection(state.selection)
  const completion = useCompletion(draft, { ...offer, commands: [...state.commands, ...offer.commands] })
  const modeCycle = useModeCycle(chat.mode, offer.modes)
  const mode = offer.modes.find(({ name }) => name === chat.mode)
  const { attachments } = draft
  const text = draft.text.trim()
  const canSend = !state.blocked && (text !== '' || attachments.length > 0)

  const send = (steer: boolean): void => {
    if (!canSend) return
    post({ type: 'send', text, attachments, withSelection: selection !== undefined, steer })
    draft.clear()
    dropSelection()
    images.dismiss()
    onSent()
  }
  const stop = (): void => {
    if (chat.running) command({ type: 'cancel' })
  }
  const recall = (): void => draft.setText(chat.items.findLast((item) => item.type === 'user')?.text ?? '')
  /** For buttons that vanish or are disabled once pressed, which would drop the focus. */
  const thenFocus = (action: () => void) => (): void => {
    action()
    draft.focus()
  }

  return (
    <div class="composer">
      {images.refusal && (
        <Callout level="warning" text={images.refusal} announce>
          <IconButton icon="close" label="Dismiss" onClick={thenFocus(images.dismiss)} />
        </Callout>
      )}
      <div class="composer-box">
        {(selection || attachments.length > 0) && (
          <ul class="chips" aria-label="Attachments">
            {selection && <Chip attachment={selection} icon="selection" onRemove={thenFocus(dropSelection)} />}
            {attachments.map((attachment, index) => (
              <Chip key={index} attachment={attachment} onRemove={thenFocus(() => draft.remove(attachment))} />
            ))}
          </ul>
        )}
        <MessageInput
          draft={draft}
          completion={completion}
          placeholder={placeholderFor(chat)}
          onSend={send}
          onRecall={recall}
          onEscape={stop}
          // During a turn Tab moves on as usual, since the way past it, Escape, would stop the turn.
          onTab={chat.running ? undefined : modeCycle.next}
          onShiftTab={onShiftTab}
          onPaste={images.onPaste}
        />
        <div class="composer-toolbar">
          <ModeSelect current={chat.mode} modes={offer.modes} />
          <ModelButton chosen={state.model} mode={state.demo ? undefined : mode} />
          <IconButton icon={SKILL_ICON} label="Skills" title="Skills (/)" onClick={completion.browseSkills} />
          {/* Stop never takes Send's place, where a double click would reach it. */}
          {chat.running && (
            <IconButton icon="stop-circle" label="Stop" title="Stop (Escape)" onClick={thenFocus(stop)} />
          )}
          <IconButton
            icon="arrow-up"
            label="Send"
            title={chat.running ? 'Queue (Enter)' : 'Send (Enter)'}
            class="composer-send"
            disabled={!canSend}
            onClick={thenFocus(() => send(false))}
          />
        </div>
      </div>
      <span class="visually-hidden" aria-live="polite">
        {modeCycle.announcement}
      </span>
      <div class="composer-footer">
        <PermissionControl level={state.permissionLevel} />
        <span class="composer-hint ellipsis">{chat.running && canSend && `${MODIFIER}+Enter sends now`}</span>
        <ContextMeter meter={chat.meter} />
      </div>
    </div>
  )
}

function placeholderFor({ running, work: { proposal } }: Chat): string {
  if (running) return 'Add a follow-up'
  return proposal && !proposal.approved ? 'Say what should change' : 'Describe a task, or ask a question'
}

/** The editor's selection is offered until it is sent or dismissed, and again once it changes. */
function useSelection(label: string | undefined): [Attachment | undefined, () => void] {
  const [dropped, setDropped] = useState<string>()
  useLayoutEffect(() => setDropped(undefined), [label])
  return [label && label !== dropped ? { label } : undefined, () => setDropped(label)]
}
