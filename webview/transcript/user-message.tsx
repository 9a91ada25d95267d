import type { VNode } from 'preact'
import type { Prompt } from '../../src/protocol/entries'
import { Chip } from '../controls/chip'
import './user-message.css'

export function UserMessage({ text, attachments }: Required<Prompt>): VNode {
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
    </div>
  )
}
