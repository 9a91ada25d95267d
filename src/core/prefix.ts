import type { PrefixEntry } from '../protocol/entries'
import subAgent from './sub-agent.md'
import system from './system.md'
import type { Thread } from './thread'

const PLATFORMS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'macOS', win32: 'Windows', linux: 'Linux' }

/** The frozen system prompt and tools. They are frozen anew only if the tools are not those that the chat began with. */
export async function freezePrefix(thread: Thread): Promise<PrefixEntry> {
  const { prefix } = thread.conversation
  const tools = thread.toolbox.specs
  if (prefix && JSON.stringify(prefix.tools) === JSON.stringify(tools)) return prefix
  const sections = await Promise.all(thread.features.map((feature) => feature.prompt?.()))
  // What varies least comes first, so that chats share as long a cached prefix as they can.
  const parts = [system, ...sections, environment(thread), thread.isSubAgent && subAgent]
  const entry: PrefixEntry = {
    type: 'prefix',
    system: parts.flatMap((part) => (part ? part.trim() : [])).join('\n\n'),
    tools,
  }
  thread.emit(entry)
  return entry
}

function environment({ workspace }: Thread): string {
  const [root, ...others] = workspace.roots
  return [
    `Project folder, where relative paths start: ${root}`,
    ...others.map((other) => `Also open, by absolute path: ${other}`),
    `${PLATFORMS[process.platform] ?? process.platform}, ${workspace.shell.name}. Date: ${new Date().toISOString().slice(0, 10)}.`,
  ].join('\n')
}
