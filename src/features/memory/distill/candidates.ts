/** Decides which routines are worth the model's judgement. */
import { createRanker } from '../../../core/search'
import { paced } from '../../../core/shell/pacing'
import type { Deed, Past } from './chats'
import { mineEdits } from './edits'
import type { Existing } from './index'
import { MIN_CHATS, mine, type Occurrence, type Routine, withoutVariants } from './mine'
import { plain } from './steps'

const MAX_ROUTINES = 100
const MAX_CANDIDATES = 8

export interface Skipped {
  routine: Routine
  /** Plain text. */
  reason: string
}

export async function findCandidates(
  past: Past,
  existing: Existing[],
  focus: string,
): Promise<{ candidates: Routine[]; skipped: Skipped[] }> {
  // Edits say less than commands do, so they take only the places that are left.
  const mined = [...(await paced(mine(past.chats))), ...(await paced(mineEdits(past.chats)))]
  // Those that were drafted go first, so that they do not come back as a variant.
  const drafted = mined.filter(({ id }) => past.drafts.has(id))
  const routines = await paced(withoutVariants([...drafted, ...mined], MAX_ROUTINES))
  const skills = existing.flatMap(({ name, body }) => (body ? { name, words: wordsOf(plain(body)) } : []))

  function whySkipped({ id, telling, occurrences }: Routine): string | undefined {
    const covering = skills.find(({ words }) => telling.every((key) => words.includes(wordsOf(key))))
    if (covering) return `The skill /${covering.name} covers it.`
    const draft = past.drafts.get(id)
    if (draft?.state === 'rejected') return `You rejected it as /${draft.name}.`
    if (draft?.state === 'waiting') return `Its draft, /${draft.name}, is waiting for you in chat ${draft.chat.id}.`
    if (draft && skills.some(({ name }) => name === draft.name)) return `You accepted it as /${draft.name}.`
    const loaded = occurrences.flatMap((occurrence) => skillBehind(occurrence) ?? [])
    return occurrences.length - loaded.length < MIN_CHATS ? `It ran under the skill /${loaded[0]}.` : undefined
  }

  const candidates: Routine[] = []
  const skipped: Skipped[] = []
  for (const routine of focus ? await about(focus, routines) : routines) {
    if (candidates.length === MAX_CANDIDATES) break
    const reason = whySkipped(routine)
    if (reason) skipped.push({ routine, reason })
    else candidates.push(routine)
  }
  return { candidates, skipped }
}

export const stepsOf = ({ chat, start, end }: Occurrence): Deed[] => chat.steps.slice(start, end)

function skillBehind(occurrence: Occurrence): string | undefined {
  const telling = stepsOf(occurrence).filter(({ kind }) => kind === 'telling')
  return telling.every(({ skill }) => skill) ? telling[0]?.skill : undefined
}

/** With a space on each side of each word, and without options, so that a key can be looked for. */
const wordsOf = (text: string): string => ` ${text.match(/(?<![\w-])\w(?:[\w./:-]*\w)?/g)?.join(' ')} `

async function about(focus: string, routines: Routine[]): Promise<Routine[]> {
  const ranker = await createRanker(routines, ({ keys, occurrences }) => ({
    name: keys.join(' '),
    text: [
      ...new Set(
        occurrences
          .slice(0, 5)
          .flatMap(stepsOf)
          .flatMap(({ request, text }) => [request, text]),
      ),
    ].join('\n'),
  }))
  return ranker.search(focus, routines.length).map(({ item }) => item)
}
