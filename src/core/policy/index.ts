import { isInside } from '../paths'
import type { Policy } from '../permissions'
import type { PolicyHost } from './host'

export function createPolicy({ workspace, ownFolder, config }: PolicyHost): Policy {
  return async ({ reads = [], writes = [], command }) => {
    if (command && config().permissions.level !== 'allowAll') return { kind: 'ask', reason: 'It runs a command.' }
    const roots = await Promise.all(workspace.roots.map((root) => workspace.realPath(root)))
    for (const path of [...reads, ...writes]) {
      const real = await workspace.realPath(path)
      const folders = writes.includes(path) ? roots : [...roots, await workspace.realPath(ownFolder)]
      if (!folders.some((root) => isInside(root, real)))
        return { kind: 'ask', reason: `${real} is outside the workspace.` }
    }
    return { kind: 'allow' }
  }
}
