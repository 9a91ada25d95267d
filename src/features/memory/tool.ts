import * as z from 'zod/mini'
import { diffView } from '../../core/diff'
import { createRanker } from '../../core/search'
import { oneLine, plural } from '../../core/text'
import type { Turn } from '../../core/thread'
import { type CallContext, defineTool, type Prepared, type Result, type Tool } from '../../core/tool'
import { gist, HEADINGS, KINDS, kindOf, type Placed, revise, sectionOf, sourceNow, withSource } from './document'
import { entryText, type Memories } from './store'

const MAX_HITS = 10
const MAX_NOTES = 40

const Arguments = z.object({
  action: z.enum(['save', 'correct', 'forget', 'search']),
  text: z.string(),
  old: z.optional(z.string()),
  kind: z.optional(z.enum(KINDS)),
  scope: z.optional(z.enum(['project', 'global', 'chat'])),
})
type Arguments = z.infer<typeof Arguments>

export function memoryTool(memories: Memories): Tool {
  return defineTool({
    name: 'memory',
    mainThreadOnly: true,
    description:
      'Keep what later chats should know: rules and corrections from the user, decisions, hard-won facts; ' +
      'one a call, never task progress. correct replaces the entry that contains old.',
    schema: Arguments,
    label: ({ action, text = '' }) => ({
      action: action === 'search' ? 'recall' : action === 'forget' ? 'forget' : 'remember',
      subject: oneLine(text, 200),
    }),
    prepare(args, context): Prepared {
      if (args.action === 'search') return { effects: {}, run: () => search(memories, args.text, context) }
      const { scope = 'project' } = args
      const change = changeOf(args, memories, context)
      if (scope === 'chat') return { effects: { exclusive: true }, run: async () => note(change, context) }

      const file = memories[scope]
      function apply(document: string, entries: Placed[]): string {
        const old = change.old === undefined ? undefined : theOne(entries, change.old, ({ text }) => text)
        if (old?.text.includes('\n'))
          throw new Error(
            'The user wrote that entry over several lines, and only they change it. Tell them what is wrong in it.',
          )
        const heading = HEADINGS[args.kind ?? (old && kindOf(old)) ?? 'fact']
        const isNew = change.text && !entries.some((entry) => entry !== old && gist(entry.text) === gist(change.text))
        const added = isNew ? [{ heading, text: change.text, source: sourceNow(context.log.id) }] : []
        return revise(document, old ? [old] : [], added)
      }
      return {
        effects: file.effects,
        async preview() {
          const { text, entries } = await file.read(context.workspace)
          return diffView(file.location, text, apply(text, entries))
        },
        async run(): Promise<Result> {
          const { view } = await file.update(context, apply)
          const facts = [...(scope === 'global' ? ['for every project'] : []), ...(view ? [] : ['already known'])]
          return { text: view ? 'Done.' : 'It is in memory already.', view, facts }
        },
      }
    },
  })
}

/** `old` picks the entry that goes, and `text` is the one that comes. */
interface Change {
  old?: string
  text: string
}

function changeOf({ action, text, old }: Arguments, memories: Memories, turn: Turn): Change {
  if (action === 'forget') return { old: old || text, text: '' }
  if (action === 'correct' && !old) throw new Error('Give old: some words of the entry to replace.')
  return { old: action === 'correct' ? old : undefined, text: entryText(text, memories, turn) }
}

function theOne<T>(entries: T[], words: string, textOf: (entry: T) => string): T {
  const wanted = gist(words.trim())
  const containing = wanted ? entries.filter((entry) => gist(textOf(entry)).includes(wanted)) : []
  const match = containing.length === 1 ? containing[0] : containing.find((entry) => gist(textOf(entry)) === wanted)
  if (match !== undefined) return match
  if (containing.length === 0) throw new Error('No entry of that scope contains those words. Search first.')
  throw new Error(`${containing.length} entries contain those words. Give more of the one that you mean.`)
}

function note({ old, text }: Change, { conversation: { work }, emit }: Turn): Result {
  const gone = old === undefined ? undefined : theOne(work.notes ?? [], old, String)
  const notes = [...(work.notes ?? []).filter((each) => each !== gone && each !== text), ...(text ? [text] : [])]
  if (notes.length > MAX_NOTES) throw new Error(`A chat has at most ${MAX_NOTES} notes. Forget one first.`)
  emit({ type: 'work', work: { ...work, notes } })
  return { text: 'Done.', facts: ['for this chat'] }
}

async function search(memories: Memories, query: string, { workspace }: CallContext): Promise<Result> {
  const inFiles = [memories.project, memories.global].map(async (file) =>
    (await file.read(workspace)).entries.map((entry) => ({ ...entry, file })),
  )
  const entries = (await Promise.all(inFiles)).flat()
  const ranker = await createRanker(entries, (entry) => ({ name: '', text: `${sectionOf(entry)} ${entry.text}` }))
  const hits = query.trim() ? ranker.search(query, MAX_HITS).map(({ item }) => item) : []
  const lines = hits.map((hit) => `- [${hit.file.scope}, ${sectionOf(hit) || 'no heading'}] ${withSource(hit)}`)
  const locations = hits.map(({ file, start, text }) => ({
    ...file.location,
    line: start + 1,
    text: oneLine(memories.conceal(text), 200),
  }))
  return {
    text: memories.conceal(lines.join('\n')) || 'Nothing in memory matches. The history tool searches earlier chats.',
    facts: [plural(hits.length, 'entry', 'entries')],
    view: hits.length > 0 ? { type: 'locations', locations, omitted: 0 } : undefined,
  }
}
