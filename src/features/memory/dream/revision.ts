/** One round of `/dream`: the model reads a batch, and code decides what of its reply may stand. */
import * as z from 'zod/mini'
import { consult } from '../../../core/consult'
import { oneLine } from '../../../core/text'
import type { Turn } from '../../../core/thread'
import {
  gist,
  HEADINGS,
  KINDS,
  type Kind,
  type Memory,
  type Placed,
  parse,
  revise,
  sectionOf,
  sourceNow,
  withSource,
} from '../document'
import { fitting, inOrderOfImportance } from '../importance'
import { entryText, type Memories } from '../store'
import type { Batch } from './excerpts'
import instructions from './prompt.md'
import { referenceChecker } from './references'

const Reply = z.object({
  add: z.array(z.object({ kind: z.enum(KINDS), text: z.string(), chat: z.optional(z.string()) })),
  remove: z.array(z.object({ number: z.number(), why: z.optional(z.string()) })),
})

type Checked = Placed & { missing: string[] }

/** The memory as the dream would leave it. */
export class Revision {
  /** What the diff cannot show: why an entry goes, and what was kept out. */
  readonly remarks = new Set<string>()
  private readonly missingFrom: (text: string) => Promise<string[]>

  constructor(
    public text: string,
    private readonly turn: Turn,
    private readonly memories: Memories,
    /** The most bytes of memory in one request. */
    private readonly room: number,
  ) {
    this.missingFrom = referenceChecker(turn)
  }

  /** Entries that read the same need no model. The one that stays is by hand, or else the first. */
  dropRepeats(): void {
    const seen = new Set<string>()
    const isRepeat = ({ text }: Placed): boolean => seen.size === seen.add(gist(text)).size
    const handFirst = parse(this.text).sort((a, b) => Number(Boolean(a.source)) - Number(Boolean(b.source)))
    const repeats = handFirst.filter((entry) => isRepeat(entry) && entry.source)
    for (const entry of repeats) this.remark('Removes', entry.text, 'it is there twice')
    this.text = revise(this.text, repeats, [])
  }

  /** Says whether any entry that the model may remove mentions what the project does not have. */
  async looksStale(): Promise<boolean> {
    return (await this.checked()).some(isStale)
  }

  async consider({ text, times }: Pick<Batch, 'text' | 'times'>): Promise<void> {
    const entries = await this.checked()
    const listing = entries.map((entry, index) => `${index + 1}. ${describe(entry)}`).join('\n')
    const question = `<memory>\n${listing}\n</memory>\n\n<chats>${text}</chats>`
    const reply = await consult(this.turn, instructions, this.memories.conceal(question), Reply)

    const vetted = []
    for (const { kind, text, chat = '' } of reply.add) vetted.push({ kind, chat, line: await this.vetted(text, kind) })
    // An entry that was kept out may have been the merger of those that were to go.
    const isWhole = vetted.every(({ line }) => line)
    const removed = reply.remove.flatMap(({ number, why }) => {
      const entry = entries[number - 1]
      if (!entry?.source || !(isWhole || entry.missing.length > 0)) return []
      this.remark('Removes', entry.text, why)
      return entry
    })
    const known = new Set(parse(revise(this.text, removed, [])).map((entry) => gist(entry.text)))
    const added = vetted.flatMap(({ kind, chat, line }): Memory[] => {
      if (!line || known.size === known.add(gist(line)).size) return []
      const merged = removed.find(({ source }) => source?.chat === chat)?.source
      const source = times.has(chat) ? sourceNow(chat, times.get(chat)) : (merged ?? sourceNow(this.turn.log.id))
      return [{ heading: HEADINGS[kind], text: line, source }]
    })
    this.text = revise(this.text, removed, added)
  }

  /** As many as fit a request, those that look stale first. */
  private async checked(): Promise<Checked[]> {
    const entries: Checked[] = []
    for (const entry of inOrderOfImportance(parse(this.text))) {
      const missing = await this.missingFrom(entry.text)
      if (!entry.source && missing.length > 0) this.remark('Keeps your own', entry.text, notFound(missing))
      entries.push({ ...entry, missing })
    }
    const staleFirst = entries.sort((a, b) => Number(isStale(b)) - Number(isStale(a)))
    return fitting(staleFirst, this.room, (entry) => `000. ${describe(entry)}\n`)
  }

  /** A rule or a decision may well name what must not exist. */
  private async vetted(text: string, kind: Kind): Promise<string | undefined> {
    let line: string
    try {
      line = entryText(text, this.memories, this.turn)
    } catch {
      this.remarks.add('Leaves out an entry that was empty, too long, or seemed to hold a secret.')
      return undefined
    }
    const missing = kind === 'rule' || kind === 'decision' ? [] : await this.missingFrom(line)
    if (missing.length > 0) this.remark('Leaves out', line, notFound(missing))
    return missing.length > 0 ? undefined : line
  }

  private remark(verb: string, text: string, why = 'it is out of date'): void {
    this.remarks.add(this.memories.conceal(`${verb} “${oneLine(text, 100)}”: ${oneLine(why, 200)}`))
  }
}

const isStale = ({ source, missing }: Checked): boolean => source !== undefined && missing.length > 0

const notFound = (missing: string[]): string => `not found in the project: ${missing.join(', ')}`

function describe(entry: Checked): string {
  const marks = [sectionOf(entry), !entry.source && 'by hand', entry.missing.length > 0 && notFound(entry.missing)]
  return `${withSource(entry)} [${marks.filter(Boolean).join('; ')}]`
}
