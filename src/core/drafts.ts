import type { ModelEvent } from './model'
import type { Turn } from './thread'
import { describeCall } from './toolbox'

const REFRESH_MS = 60

interface Draft {
  name: string
  json: string
  /** How much of the preview has been sent. */
  shown: number
}

export interface Drafts {
  add(event: Extract<ModelEvent, { type: 'call' }>): void
  /** Forgets every draft, and shows no more of them. */
  clear(): void
}

/** Shows calls while their arguments stream. Parsing them anew is paced by a timer, so quick calls cost nothing. */
export function showDrafts({ toolbox, workspace, emit }: Turn): Drafts {
  const drafts = new Map<number, Draft>()
  const stale = new Set<number>()
  let timer: NodeJS.Timeout | undefined

  async function refresh(): Promise<void> {
    const { parse } = await import('partial-json')
    timer = undefined
    for (const [index, draft] of drafts) {
      if (!stale.delete(index)) continue
      const { label, draft: text = '' } = describeCall(toolbox, workspace.roots, draft.name, attempt(parse, draft.json))
      emit({ type: 'draft', index, label, delta: text.slice(draft.shown) })
      draft.shown = Math.max(draft.shown, text.length)
    }
  }

  return {
    add({ index, name, delta }): void {
      const draft = drafts.get(index) ?? { name, json: '', shown: 0 }
      drafts.set(index, Object.assign(draft, { name, json: draft.json + delta }))
      stale.add(index)
      // Each refresh parses the whole draft, so a long one is refreshed less often.
      timer ??= setTimeout(refresh, REFRESH_MS + draft.json.length / 500)
    },
    clear(): void {
      clearTimeout(timer)
      timer = undefined
      drafts.clear()
    },
  }
}

function attempt(parse: (json: string) => unknown, json: string): unknown {
  try {
    return parse(json)
  } catch {
    return undefined
  }
}
