/** What lasts from one chat to the next. Only `/dream` and `/distill` ask the model anything. docs/memory.md has the rules. */
import { type Feature, type Note, Refusal, type SlashCommand } from '../../core/feature'
import { DEFAULT_MEMORY_TOKENS } from '../../core/settings'
import { messageOf } from '../../core/text'
import type { Turn } from '../../core/thread'
import { BYTES_PER_TOKEN } from '../../core/tokens'
import { callForUser } from '../../core/user-call'
import type { Workspace } from '../../core/workspace'
import { type DistillHost, distillCommand } from './distill'
import { memoryPrompt, type Scoped } from './importance'
import { Progress } from './progress'
import { entryText, openMemories, type Places } from './store'
import { Suggestions } from './suggestions'
import { memoryTool } from './tool'

export { Progress } from './progress'
export { MemoryFile } from './store'

interface Host extends DistillHost {
  workspace: Workspace
  places: Places
  env: NodeJS.ProcessEnv
  tokens(): number | undefined
}

export function memoryFeature(host: Host): Feature {
  const memories = openMemories(host.places, host.env)
  const progress = new Progress(host.places.tillerHome, host.places.root)
  const suggestions = new Suggestions(memories.project, progress)
  /** A file that cannot be read must not stop the chat, and must not go unnoticed either. */
  const problems: string[] = []

  const remember: SlashCommand = {
    name: 'remember',
    description: 'Keep something for later chats. Start with --global to keep it for every project',
    async run(argument, turn): Promise<undefined> {
      const text = argument.replace(/^(?:--|—)global\b|\s(?:--|—)global$/i, '')
      const scope = text === argument ? 'project' : 'global'
      try {
        entryText(text, memories, turn)
      } catch (error) {
        throw new Refusal(messageOf(error))
      }
      const args = { action: 'save', kind: 'rule', scope, text }
      const result = await callForUser(turn, `Remember: ${text.trim()}`, 'memory', args)
      if (result.outcome !== 'ok') throw new Error(result.text)
    },
  }

  async function entriesOf(scope: Scoped['scope']): Promise<Scoped[]> {
    try {
      return (await memories[scope].read(host.workspace)).entries.map((entry) => ({ ...entry, scope }))
    } catch (error) {
      problems.push(messageOf(error))
      return []
    }
  }

  return {
    tools: [memoryTool(memories)],
    commands: [
      remember,
      titled('Dream', {
        name: 'dream',
        description: 'Go through recent chats, and suggest what to remember and forget',
        run: async (_, turn) =>
          (await import('./dream')).dream({ store: host.store, memories, progress, suggestions }, turn),
      }),
      titled('Distill', distillCommand(host)),
      ...suggestions.commands,
    ],
    apply: (entry) => suggestions.apply(entry),

    async prompt(): Promise<string | undefined> {
      const entries = [...(await entriesOf('project')), ...(await entriesOf('global'))]
      const text = memoryPrompt(entries, (host.tokens() ?? DEFAULT_MEMORY_TOKENS) * BYTES_PER_TOKEN)
      return text && memories.conceal(text)
    },

    async beforeStep({ conversation: { work, checkpoints, noted }, emit }: Turn): Promise<Note[]> {
      for (const text of problems.splice(0)) emit({ type: 'notice', level: 'warning', text })
      const key = `notes:${checkpoints}`
      return work.notes?.length && checkpoints > 0 && !noted.has(key)
        ? [{ key, text: `Your notes for this chat:\n${work.notes.map((note) => `- ${note}`).join('\n')}` }]
        : []
    },
  }
}

/** A chat takes its title from its first message, and one that begins with a routine has none. */
function titled(title: string, command: SlashCommand): SlashCommand {
  return {
    ...command,
    run(argument, turn, prompt): Promise<string | undefined> {
      if (turn.conversation.prompts.length === 0) turn.emit({ type: 'title', title })
      return command.run(argument, turn, prompt)
    },
  }
}
