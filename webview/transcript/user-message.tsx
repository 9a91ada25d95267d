import type { VNode } from 'preact'
import { useContext, useState } from 'preact/hooks'
import type { Prompt } from '../../src/protocol/entries'
import { Chip } from '../controls/chip'
import { IconButton } from '../controls/icon'
import { post } from '../host'
import { TranscriptContext } from './context'
import './user-message.css'

/** Past these a text is folded. A sub-agent's task folds early, since its steps are what the user watches. */
const FOLD = { message: { characters: 1200, lines: 14 }, task: { characters: 120, lines: 2 } }

export function UserMessage({ id, text, attachments }: Required<Prompt> & { id: string }): VNode {
  const { prefix, canFork } = useContext(TranscriptContext)
  const isSubAgentsTask = prefix !== ''
  const fold = isSubAgentsTask ? FOLD.task : FOLD.message
  const [open, setOpen] = useState(false)
  const isLong = text.length > fold.characters || text.split('\n').length > fold.lines
  const run = (action: 'rewind' | 'editMessage') => (): void => post({ type: 'messageAction', action, id })
  return (
    <div class="user-message">
      <h2 class="visually-hidden">You</h2>
      {text && (
        <p dir="auto" class={isLong && !open ? 'user-message-folded' : undefined}>
          {text}
        </p>
      )}
      {isLong && (
        <button type="button" class="text-button" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? 'Show less' : 'Show all'}
        </button>
      )}
      {attachments.length > 0 && (
        <ul class="chips" aria-label="Attachments">
          {attachments.map((attachment, index) => (
            <Chip key={index} attachment={attachment} />
          ))}
        </ul>
      )}
      {!isSubAgentsTask && (
        <div class="message-actions">
          {canFork && <IconButton icon="edit" label="Edit in a new chat" onClick={run('editMessage')} />}
          <IconButton icon="discard" label="Rewind to here" onClick={run('rewind')} />
        </div>
      )}
    </div>
  )
}
