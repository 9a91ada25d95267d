import * as z from 'zod/mini'
import { runSubAgent } from '../core/sub-agent'
import { oneLine } from '../core/text'
import { defineTool, type Prepared } from '../core/tool'

export const agent = defineTool({
  name: 'agent',
  mainThreadOnly: true,
  description: 'Give a large, self-contained task to a sub-agent, which sees only the task and returns a report.',
  schema: z.object({ task: z.string(), role: z.optional(z.string()) }),
  label: ({ task = '' }) => ({ action: 'delegate', subject: oneLine(task, 100) }),
  prepare({ task, role }, context): Prepared {
    const cast = role ? context.castAs(role) : undefined
    return {
      effects: { exclusive: !cast?.role.readOnly },
      run: async () => ({
        text: (await runSubAgent({ ...context, ...cast }, task)) || 'The sub-agent gave no report.',
      }),
    }
  },
})
