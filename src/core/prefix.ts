import subAgent from './sub-agent.md'
import instructions from './system.md'
import type { Thread, Turn } from './thread'

const PLATFORMS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'macOS', win32: 'Windows', linux: 'Linux' }

/** Records the system prompt and tools, unless the chat has them already and its tools and folders are still the same. */
export async function freezePrefix(thread: Turn, { anew = false } = {}): Promise<void> {
  const { prefix } = thread.conversation
  const added = await Promise.all(thread.features.map(({ specs }) => specs?.(thread, anew ? undefined : prefix?.tools)))
  const tools = [...thread.toolbox.specs, ...added.flatMap((specs) => specs ?? [])]
  const hasSameTools = JSON.stringify(prefix?.tools) === JSON.stringify(tools)
  if (hasSameTools && !anew && prefix?.system.includes(`${environment(thread)} `)) return
  const sections = await Promise.all(thread.features.map((feature) => feature.prompt?.()))
  // What varies least comes first, so that chats share as long a cached prefix as they can.
  const parts = [
    instructions,
    ...sections,
    `${environment(thread)} Date: ${new Date().toISOString().slice(0, 10)}.`,
    thread.isSubAgent && subAgent,
    thread.role?.instructions,
  ]
  const system = parts.flatMap((part) => (part ? part.trim() : [])).join('\n\n')
  if (!hasSameTools || system !== prefix?.system) thread.emit({ type: 'prefix', system, tools })
}

function environment({ workspace }: Thread): string {
  const [root, ...others] = workspace.roots
  return [
    `Project folder: ${root}. Give paths relative to it.`,
    ...others.map((other) => `Also open, by absolute path: ${other}`),
    `${PLATFORMS[process.platform] ?? process.platform}, ${workspace.shell.name}.`,
  ].join('\n')
}
