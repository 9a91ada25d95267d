/** The first layer: old results give way to stubs. It costs no model call, only a cache miss. */
import { type Conversation, type Item, type ResultItem, sizeOf, stub } from '../conversation'
import { messageTokens } from '../tokens'

const KEPT_RESULTS = 10
/** What providers commonly charge for a cached token, as a share of a fresh one. */
const CACHED_PRICE = 0.1
/** Short chats keep everything: what they would save is less than one needless re-read costs. */
const LEAST_SAVING = 24_000

interface Snip {
  results: number[]
  saving: number
  /** Carrying these results has by now cost as much as the cache miss would, which is the cheapest moment to snip. */
  paysOff: boolean
}

export function planSnip({ items, steps }: Conversation): Snip {
  const results = items.filter((item) => item.kind === 'result')
  const isKept = (item: ResultItem, index: number): boolean =>
    index >= results.length - KEPT_RESULTS || item.step === steps
  // A recent "unchanged" note points at an earlier read, which must stay as long as it does.
  const pointedAt = new Set(results.filter(isKept).map(({ memo }) => memo?.repeats))

  const numbers: number[] = []
  let [saving, rent] = [0, 0]
  let first: Item | undefined
  for (const [index, item] of results.entries()) {
    if (item.snipped || isKept(item, index) || pointedAt.has(item.number)) continue
    const gain = messageTokens(item.message) - messageTokens(stub(item))
    if (gain <= 0 && item.memo?.repeats === undefined) continue
    const oldSince = results[index + KEPT_RESULTS]?.step ?? steps
    numbers.push(item.number)
    first ??= item
    saving += gain
    rent += gain * (steps - oldSince) * CACHED_PRICE
  }
  const resent = first ? sizeOf(items.slice(items.indexOf(first))) - saving : 0
  return { results: numbers, saving, paysOff: saving >= LEAST_SAVING && rent >= resent * (1 - CACHED_PRICE) }
}
