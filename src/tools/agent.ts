import * as z from 'zod/mini'
import { runSubAgent } from '../core/sub-agent'
import { oneLine } from '../core/text'
import { defineTool } from '../core/tool'

export const agent = defineTool({
  name: 'agent',
  mainThreadOnly: true,
  description: 'Give a large, self-contained task to a sub-agent, which sees only the task and returns a report.',
  schema: z.object({ task: z.string() }),
  label: ({ task = '' }) => ({ action: 'delegate', subject: oneLine(task, 100) }),
  prepare: ({ task }, context) => ({
    effects: { exclusive: true },
    run: async () => ({ text: (await runSubAgent(context, task)) || 'The sub-agent gave no report.' }),
  }),
})
