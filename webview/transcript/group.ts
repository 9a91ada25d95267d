import type { Item, StepItem } from '../../src/protocol/chat'

/** An item, or a run of reads and searches that shows as one line. */
export type Row = Item | { type: 'lookups'; key: string; steps: StepItem[] }

/** Bounds what one line can open to. */
const MAX_LOOKUPS = 50

/** A lookup that went wrong keeps a line of its own, where it is seen. */
function isLookup(item: Item): item is StepItem {
  if (item.type !== 'step' || (item.label.action !== 'read' && item.label.action !== 'search')) return false
  return item.status === 'ok' || isUnfinished(item)
}

export const isUnfinished = ({ status }: StepItem): boolean =>
  status === 'drafting' || status === 'waiting' || status === 'running'

export function groupRows(items: Item[]): Row[] {
  const rows: Row[] = []
  for (const item of items) {
    const last = rows.at(-1)
    if (!isLookup(item)) rows.push(item)
    else if (last?.type === 'lookups' && last.steps.length < MAX_LOOKUPS) last.steps.push(item)
    else rows.push({ type: 'lookups', key: item.key, steps: [item] })
  }
  return rows
}
