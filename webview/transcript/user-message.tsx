import type { VNode } from 'preact'
import { useContext } from 'preact/hooks'
import type { Prompt } from '../../src/protocol/entries'
import { Chip } from '../controls/chip'
import { IconButton } from '../controls/icon'
import { post } from '../host'
import { TranscriptContext } from './context'
import './user-message.css'

export function UserMessage({ id, text, attachments }: Required<Prompt> & { id: string }): VNode {
  const isSubAgentsTask = useContext(TranscriptContext).prefix !== ''
  const run = (action: 'rewind' | 'editMessage') => (): void => post({ type: 'messageAction', action, id })
  return (
    <div class="user-message">
      <h2 class="visually-hidden">You</h2>
      {text && <p dir="auto">{text}</p>}
      {attachments.length > 0 && (
        <ul class="chips" aria-label="Attachments">
          {attachments.map((attachment, index) => (
            <Chip key={index} attachment={attachment} />
          ))}
        </ul>
      )}
      {!isSubAgentsTask && (
        <div class="message-actions">
          <IconButton icon="edit" label="Edit in a new chat" onClick={run('editMessage')} />
          <IconButton icon="discard" label="Rewind to here" onClick={run('rewind')} />
        </div>
      )}
    </div>
  )
}
