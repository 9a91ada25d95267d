/** The project's instructions for agents: the top folder's at the start, and a nested one's when work reaches it. */
import { dirname, join } from 'node:path'
import type { Feature, Note } from '../../core/feature'
import { readText } from '../../core/files'
import { isInside, shortPath } from '../../core/paths'
import type { Policy } from '../../core/permissions'
import { head } from '../../core/text'
import type { Result } from '../../core/tool'
import type { Workspace } from '../../core/workspace'

/** The first that exists counts. */
const NAMES = ['AGENTS.md', 'agents.md', 'Agents.md', 'AGENTS.MD', 'CLAUDE.md', 'claude.md', 'Claude.md']
const MAX_BYTES = 32_000
const MAX_RESTATED = 4
const KEY = 'rules:'

export function rulesFeature(workspace: Workspace, policy: Policy): Feature {
  const { roots } = workspace
  const touched = new Set<string>()
  const without = new Set<string>()

  async function rulesIn(folder: string): Promise<{ name: string; text: string } | undefined> {
    const paths = NAMES.map((name) => join(folder, name))
    const stats = await Promise.all(paths.map((path) => workspace.stat(path)))
    const path = paths.find((_, index) => stats[index]?.kind === 'file')
    // A link could otherwise bring a secret file into the prompt.
    if (!path || (await policy({ reads: [path] })).kind !== 'allow') return undefined
    const whole = (await readText(workspace, path).catch(() => undefined))?.text.replaceAll('\r\n', '\n').trim()
    if (!whole) return undefined
    const [name, text] = [shortPath(roots, path), head(whole, MAX_BYTES)]
    return { name, text: text === whole ? text : `${text}\n[Cut here. Read ${name} for the rest.]` }
  }

  function nestedFolders(path: string): string[] {
    const isNested = !roots.includes(path) && roots.some((root) => isInside(root, path))
    return isNested ? [...nestedFolders(dirname(path)), path] : []
  }

  return {
    async prompt(): Promise<string> {
      const found = (await Promise.all(roots.map(rulesIn))).flatMap((rules) => rules ?? [])
      return found.map(({ name, text }) => `The project's instructions, from ${name}:\n\n${text}`).join('\n\n')
    },

    // Folders without rules are looked at again in each turn, since the user may have added some.
    async attach({ attachments = [] }): Promise<[]> {
      without.clear()
      for (const { location } of attachments) if (location) touched.add(location.path)
      return []
    },

    aroundCall({ reads = [], writes = [] }, _turn, run): Promise<Result> {
      for (const path of [...reads, ...writes]) touched.add(path)
      return run()
    },

    async beforeStep({ conversation }): Promise<Note[]> {
      // The latest that were given are given again once a summary has taken them away.
      const given = [...conversation.noted].filter((key) => key.startsWith(KEY)).slice(-MAX_RESTATED)
      const folders = new Set([...given.map((key) => key.slice(KEY.length)), ...[...touched].flatMap(nestedFolders)])
      touched.clear()
      const notes: Note[] = []
      for (const folder of folders) {
        const key = KEY + folder
        if (conversation.hasNote(key) || without.has(folder)) continue
        const rules = await rulesIn(folder)
        if (!rules) without.add(folder)
        else
          notes.push({
            key,
            summary: `Following ${rules.name}`,
            text: `For files in its folder, follow ${rules.name}:\n${rules.text}`,
          })
      }
      return notes
    },
  }
}
