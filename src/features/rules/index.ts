/** The project's instructions for agents: the top folder's at the start, and a nested one's when work reaches it. */
import { dirname } from 'node:path'
import type { Feature, Note } from '../../core/feature'
import { isInside } from '../../core/paths'
import type { Policy } from '../../core/permissions'
import { projectRules, rulesIn } from '../../core/project-rules'
import type { Result } from '../../core/tool'
import type { Workspace } from '../../core/workspace'

const MAX_RESTATED = 4
const KEY = 'rules:'

export function rulesFeature(workspace: Workspace, policy: Policy): Feature {
  const { roots } = workspace
  const touched = new Set<string>()
  const without = new Set<string>()

  function nestedFolders(path: string): string[] {
    const isNested = !roots.includes(path) && roots.some((root) => isInside(root, path))
    return isNested ? [...nestedFolders(dirname(path)), path] : []
  }

  return {
    prompt: () => projectRules(workspace, policy),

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
        const rules = await rulesIn(workspace, policy, folder)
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
