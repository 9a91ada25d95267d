import * as z from 'zod/mini'
import { oneLine } from '../core/text'
import { defineTool } from '../core/tool'

export const askUser = defineTool({
  name: 'ask_user',
  onDemand: true,
  mainThreadOnly: true,
  description: 'ask a multiple-choice question (options: string[]) when only the user can decide',
  schema: z.object({ question: z.string(), options: z.array(z.string()) }),
  label: ({ question = '' }) => ({ action: 'ask', subject: oneLine(question, 200) }),
  prepare: ({ question, options }, { ask, signal, unattended }) => ({
    effects: { exclusive: true },
    async run() {
      const answer = unattended ? undefined : await ask({ kind: 'choice', text: question, options }, signal)
      if (answer?.kind === 'choice')
        return { text: `The user answered: ${answer.text}`, facts: [oneLine(answer.text, 80)] }
      const why = answer?.kind === 'deny' && answer.reason ? ` They said: ${answer.reason}` : ''
      return {
        text: `The user gave no answer.${why} Decide for yourself, and say what you assumed.`,
        facts: ['no answer'],
      }
    },
  }),
})
