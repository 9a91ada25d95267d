/** `/compact`, `/tokens`, and the tool that brings back what compression took away. */
import * as z from 'zod/mini'
import { measureSpace } from '../../core/context/space'
import { planCut, summarize } from '../../core/context/summarize'
import { promptText } from '../../core/conversation'
import type { Feature, SlashCommand } from '../../core/feature'
import { freezePrefix } from '../../core/prefix'
import { defineTool, type Result } from '../../core/tool'
import { EMPTY_CHAT } from '../../protocol/chat'
import { meterFigures } from '../../protocol/meter'
import { reduce } from '../../protocol/reduce'

const recall = defineTool({
  name: 'recall',
  onDemand: true,
  description: 'get back a snipped result or message',
  schema: z.object({ number: z.coerce.number() }),
  label: ({ number = 0 }) => ({ action: 'read', subject: `earlier result ${number}` }),
  prepare: ({ number }, { conversation, history }) => ({
    effects: {},
    async run(): Promise<Result> {
      const id = conversation.numbered[number - 1]
      const entry = history().findLast(
        (e) => (e.type === 'result' && e.callId === id) || (e.type === 'user' && e.id === id),
      )
      if (entry?.type === 'result') return { text: entry.text, images: entry.images }
      if (entry?.type === 'user') return { text: promptText(entry.text, entry.attachments ?? []) }
      throw new Error(`There is no number ${number}.`)
    },
  }),
})

const compact: SlashCommand = {
  name: 'compact',
  description: 'Summarize the chat so far to free context. Add what to keep, if you like',
  async run(focus, turn): Promise<undefined> {
    const space = await measureSpace(turn)
    const { items, tokens } = turn.conversation
    // Measured against the chat rather than the window, so that a chat which is far from full shrinks too.
    const { dropped } = planCut(items, { ...space, room: Math.min(space.room, tokens) }, 'collapse')
    const cut = { dropped, budget: planCut(items, space, 'collapse').budget }
    if (await summarize(turn, space, cut, focus)) await freezePrefix(turn, { anew: true })
    else turn.emit({ type: 'report', text: 'There is too little to summarize.' })
  },
}

const tokens: SlashCommand = {
  name: 'tokens',
  description: 'Show what fills the context, and what the chat has cost',
  async run(_, turn): Promise<undefined> {
    const { meter } = reduce(EMPTY_CHAT, turn.history())
    const figures = meterFigures({ ...meter, contextWindow: await turn.model().contextWindow() })
    turn.emit({
      type: 'report',
      text: figures.map(({ name, value, isPart }) => `${isPart ? '  ' : ''}- ${name}: ${value}`).join('\n'),
    })
  },
}

export const contextFeature: Feature = { tools: [recall], commands: [compact, tokens] }
