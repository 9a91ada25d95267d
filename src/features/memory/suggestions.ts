/** `/dream` and `/distill` end in suggestions, which wait in the log until the user accepts or rejects them. */
import { randomUUID } from 'node:crypto'
import * as z from 'zod/mini'
import { diffView } from '../../core/diff'
import { Refusal, type SlashCommand } from '../../core/feature'
import type { Turn } from '../../core/thread'
import { defineTool, type Result } from '../../core/tool'
import { createToolbox } from '../../core/toolbox'
import { callForUser } from '../../core/user-call'
import type { Entry, ResultEntry, Suggestion } from '../../protocol/entries'
import { reduceSuggestions } from '../../protocol/reduce'
import type { Location } from '../../protocol/steps'
import { rebase } from './document'
import type { Progress } from './progress'
import type { MemoryFile } from './store'

type Draft = Omit<Suggestion, 'id' | 'diff'> & { id?: string; location: Location }

export function suggest(turn: Turn, { location, id = randomUUID().slice(0, 8), ...draft }: Draft): void {
  turn.emit({ type: 'suggestion', suggestion: { ...draft, id, diff: diffView(location, draft.before, draft.after) } })
}

export class Suggestions {
  waiting: Suggestion[] = []
  readonly commands = ['accept', 'reject'].map(
    (name): SlashCommand => ({
      name,
      description: `To ${name} what /dream or /distill suggests`,
      unlisted: true,
      run: (id, turn) => this.decide(turn, id, name === 'accept'),
    }),
  )

  constructor(
    private readonly memory: MemoryFile,
    private readonly progress: Progress,
  ) {}

  apply(entry: Entry): void {
    this.waiting = reduceSuggestions(this.waiting, entry)
  }

  /** Without an id, it is the one that has waited longest. */
  private async decide(turn: Turn, id: string, accepted: boolean): Promise<undefined> {
    const suggestion = this.waiting.find((each) => !id || each.id === id)
    if (!suggestion) throw new Refusal(`There is no suggestion ${id && `"${id}" `}waiting.`)
    const { path, label } = suggestion.diff.location
    if (accepted && suggestion.kind !== 'memory' && (await turn.workspace.stat(path)))
      throw new Error(`${label} exists by now. Move it away and accept again, or reject the suggestion.`)
    if (accepted) {
      const result = await this.carryOut(turn, suggestion)
      if (result.outcome !== 'ok') throw new Error(`The suggestion still waits. ${result.text}`)
    } else turn.emit({ type: 'notice', level: 'info', text: `Rejected: ${suggestion.title}` })
    turn.emit({ type: 'decided', id: suggestion.id, accepted })
    if (suggestion.covers) await this.progress.advance(suggestion.covers)
  }

  /** As a call, so that it shows, obeys the rules and can be undone. */
  private carryOut(turn: Turn, { kind, title, diff: { location }, before, after }: Suggestion): Promise<ResultEntry> {
    const message = `Accept: ${title}`
    if (kind !== 'memory') return callForUser(turn, message, 'write_file', { file_path: location.path, content: after })
    const { memory } = this
    const update = defineTool({
      name: 'accept',
      description: '',
      schema: z.object({}),
      label: () => ({ action: 'update', subject: location.label, location }),
      prepare: (_, context) => ({
        effects: memory.effects,
        run: async (): Promise<Result> => ({
          ...(await memory.update(context, (current) => rebase(before, after, current))),
          text: 'Search memory to see what it now holds.',
        }),
      }),
    })
    return callForUser({ ...turn, toolbox: createToolbox([update]) }, message, update.name, {})
  }
}
