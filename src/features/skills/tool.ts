import * as z from 'zod/mini'
import { oneLine, plural } from '../../core/text'
import { defineTool, type Prepared, type Result, type Tool } from '../../core/tool'
import { nearestName } from './invocations'
import type { Library } from './library'
import { listing } from './wording'

const MAX_FOUND = 5

export function skillTool(library: Library): Tool {
  async function search(query: string): Promise<Result> {
    const found = (await library.ranker()).search(query, MAX_FOUND).map(({ item }) => item)
    return { text: listing(found, 400) || 'No skill matches.', facts: [plural(found.length, 'skill')] }
  }

  return defineTool({
    name: 'skill',
    description: 'Load a skill by name, or search for one with query.',
    schema: z.object({ name: z.optional(z.string()), query: z.optional(z.string()) }),
    label: ({ name, query = '' }) =>
      name
        ? { action: 'use', subject: `the skill ${oneLine(name, 64)}` }
        : { action: 'search', subject: `skills: ${oneLine(query, 80)}` },

    async prepare({ name: given, query }): Promise<Prepared> {
      await library.refresh()
      if (!given && !query) throw new Error('Give a name or a query.')
      if (!given) return { effects: {}, run: () => search(query ?? '') }
      const name = given.trim().toLowerCase().replace(/^\//, '')
      const skills = library.forModel()
      const skill = skills.find((each) => each.name === name)
      // A skill that is hidden gets the same answer as one that does not exist.
      if (!skill) {
        const nearest = await nearestName(
          name,
          skills.map((each) => each.name),
        )
        throw new Error(`There is no skill "${name}" for you to load.${nearest ? ` Did you mean "${nearest}"?` : ''}`)
      }
      return {
        effects: { skill },
        run: async () => ({ text: 'Loaded. Its instructions follow.', memo: { skill: { name, argument: '' } } }),
      }
    },
  })
}
