/** Joins encoded blocks into turns that alternate, and marks where the server is to cache. */
import type { ModelRequest } from '../../core/model'
import type { Part } from '../wire'

export const BREAKPOINT = { cache_control: { type: 'ephemeral' } } as const

const OPENING = {
  user: Buffer.from(',{"role":"user","content":['),
  assistant: Buffer.from(',{"role":"assistant","content":['),
}
const CLOSING = Buffer.from(']}')
/** Takes the place of a block's closing brace. */
const MARK = Buffer.from(`,${JSON.stringify(BREAKPOINT).slice(1)}`)

/** Writing to the cache costs extra, which a single question without tools never earns back. */
export const isWorthCaching = ({ tools, messages }: ModelRequest): boolean => tools.length > 0 || messages.length > 1

export function intoTurns(parts: Part[], request: ModelRequest): Buffer[] {
  const turns: { role: keyof typeof OPENING; blocks: Buffer[] }[] = []
  for (const part of parts) {
    if (part.items.length === 0) continue
    const role = part.role === 'assistant' ? 'assistant' : 'user'
    const last = turns.at(-1)
    if (last?.role === role) last.blocks.push(part.items)
    else turns.push({ role, blocks: [part.items.subarray(','.length)] })
  }
  // The server looks only 20 blocks back from a mark, so the end of the previous request is marked again.
  const marked = isWorthCaching(request) ? turns.filter(({ role }) => role === 'user').slice(-2) : []
  for (const { blocks } of marked) blocks.push(...blocks.splice(-1).map((end) => end.subarray(0, -'}'.length)), MARK)
  return turns.flatMap(({ role, blocks }) => [OPENING[role], ...blocks, CLOSING])
}
