/** The evidence for each draft, and what was left alone, in Markdown. */
import { asMarkdown, plural } from '../../../core/text'
import { DAYS } from '../recent'
import { type Skipped, stepsOf } from './candidates'
import type { Past } from './chats'
import type { Draft, Drafting } from './drafts'
import type { Occurrence } from './mine'
import { quote } from './quote'

const MAX_CHATS_SHOWN = 5
const MAX_ITEMS_SHOWN = 12

export function reportOf({ chats, unread }: Past, { drafts, skipped, faults }: Drafting, focus: string): string {
  const about = focus && ` about ${code(focus)}`
  const source = `${plural(chats.length, 'chat')} of the last ${DAYS} days`
  return [
    drafts.length > 0
      ? `Drafted ${plural(drafts.length, 'skill')} from ${source}.`
      : `Found no repeated work${about} that needs a new skill in ${source}.`,
    ...(unread > 0 ? [`${plural(unread, 'chat')} could not be read.`] : []),
    ...drafts.flatMap(evidence),
    ...(skipped.length + faults.length > 0 ? ['### Skipped', list([...faults.map(prose), ...skipped.map(skip)])] : []),
  ].join('\n\n')
}

function evidence({ name, routine: { occurrences } }: Draft): string[] {
  const steps = occurrences.slice(0, 1).flatMap(stepsOf)
  return [
    `### /${name}`,
    `Done in ${plural(occurrences.length, 'chat')}:`,
    list(occurrences.map(sighting), MAX_CHATS_SHOWN),
    'The steps, as last done:',
    list(steps.map(({ text }) => code(text))),
  ]
}

/** Swedish dates are written year first, and unlike an ISO string they are local. */
const sighting = ({ chat: { id, title, updatedAt } }: Occurrence): string =>
  `${new Date(updatedAt).toLocaleDateString('sv')}: ${prose(title)} (${code(id)})`

const skip = ({ routine: { keys, occurrences }, reason }: Skipped): string =>
  `${code(keys.join(' → '))}, in ${plural(occurrences.length, 'chat')}. ${prose(reason)}`

function list(items: string[], limit = MAX_ITEMS_SHOWN): string {
  const more = items.length > limit ? [`and ${items.length - limit} more`] : []
  return [...items.slice(0, limit), ...more].map((item) => `- ${item}`).join('\n')
}

const prose = (text: string): string => asMarkdown(quote(text, 400))

/** A span that nothing in the text can end. */
function code(text: string): string {
  const line = quote(text, 160)
  const longest = Math.max(0, ...(line.match(/`+/g) ?? []).map(({ length }) => length))
  const [fence, gap] = ['`'.repeat(longest + 1), longest > 0 ? ' ' : '']
  return `${fence}${gap}${line}${gap}${fence}`
}
