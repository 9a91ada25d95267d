import type { VNode } from 'preact'
import type { Chat, Item } from '../../src/protocol/chat'
import type { Fix } from '../../src/protocol/entries'
import { Button, Buttons } from '../controls/button'
import { Callout } from '../controls/callout'
import { act, command } from '../host'

type NoticeItem = Extract<Item, { type: 'notice' }>

/** The one notice whose buttons show, and those buttons. */
export interface Offer {
  key: string
  fixes: Fix[]
  /** Nothing has happened since. */
  fresh: boolean
}

const LABELS: Record<Fix, string> = {
  retry: 'Retry',
  connect: 'Connect a provider',
  pickModel: 'Choose a model',
  newChat: 'New chat',
  settings: 'Open settings',
}

const isProblem = (item: Item): item is NoticeItem =>
  item.type === 'notice' && (item.level === 'error' || item.fixes.length > 0)

/** Only the latest problem offers its fixes, and Retry only until the chat moves on. */
export function currentOffer({ items, running }: Chat): Offer | undefined {
  const notice = items.findLast(isProblem)
  if (!notice) return undefined
  const fresh = !running && items.findLastIndex(({ type }) => type !== 'notice') < items.lastIndexOf(notice)
  return { key: notice.key, fixes: notice.fixes.filter((fix) => fresh || fix !== 'retry'), fresh }
}

const apply = (fix: Fix): void => (fix === 'retry' ? command({ type: 'retry' }) : act(fix))

export function Notice({ level, text, offer }: Pick<NoticeItem, 'level' | 'text'> & { offer?: Offer }): VNode {
  return (
    <Callout level={level} text={text} announce={offer?.fresh}>
      {offer && offer.fixes.length > 0 && (
        <Buttons>
          {offer.fixes.map((fix, index) => (
            <Button key={fix} secondary={index > 0} onClick={() => apply(fix)}>
              {LABELS[fix]}
            </Button>
          ))}
        </Buttons>
      )}
    </Callout>
  )
}
