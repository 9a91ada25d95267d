import type { VNode } from 'preact'
import type { Chat } from '../../src/protocol/chat'
import { Icon } from '../controls/icon'
import { count } from '../format'
import { act } from '../host'
import './changes.css'

/** Says what was last taken back, and offers it again until the next message. */
export function Redo({ rewind, onRedone }: { rewind: Chat['rewinds'][number]; onRedone(): void }): VNode {
  const messages = rewind.items.filter(({ type }) => type === 'user').length
  const steps = rewind.items.filter(({ type }) => type === 'step').length
  const talk = messages > 0 ? count(messages, 'message') : steps > 0 && count(steps, 'step')
  const parts = [talk, rewind.files > 0 && count(rewind.files, 'file')]
  const redo = (): void => {
    act('redo')
    onRedone()
  }
  return (
    <div class="changes">
      <div class="changes-row">
        <span class="changes-name" role="status">
          <Icon name="discard" />
          <span class="ellipsis">Undid {parts.filter(Boolean).join(' and ')}</span>
        </span>
        <button type="button" class="text-button" onClick={redo}>
          Redo
        </button>
      </div>
    </div>
  )
}
