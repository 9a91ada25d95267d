import { lstatSync } from 'node:fs'
import { join } from 'node:path'
import type { Feature } from '../../core/feature'
import type { Result } from '../../core/tool'
import type { Change, Worktree } from '../../node/worktrees'
import type { Version } from '../../protocol/entries'

/** Nothing here is logged or undone, so no copy is kept, and a version need only differ from the others. */
const ORIGINAL: Version = { hash: 'original', mode: 0 }

type State = Map<string, { kind: Change['kind']; version?: Version }>

/** Says what a command changed in a worktree, as undo does in the user's own folder. A harness's report relies on it. */
export function watching(worktree: Worktree, root: string): Feature {
  async function read(): Promise<State> {
    const state: State = new Map()
    for (const { path, kind } of await worktree.changes()) {
      const stats = kind === 'deleted' ? undefined : lstatSync(join(root, path), { throwIfNoEntry: false })
      state.set(join(root, path), {
        kind,
        version: stats && { hash: `${stats.size} ${stats.ctimeMs}`, mode: stats.mode },
      })
    }
    return state
  }

  function version(path: string, state: State, other: State): Version | undefined {
    if (state.has(path)) return state.get(path)?.version
    return other.get(path)?.kind === 'added' ? undefined : ORIGINAL
  }

  return {
    async aroundCall({ command }, { emit }, run): Promise<Result> {
      if (!command) return run()
      const [first, result, last] = [await read(), await run(), await read()]
      const files = [...new Set([...first.keys(), ...last.keys()])]
        .map((path) => ({ path, before: version(path, first, last), after: version(path, last, first) }))
        .filter(({ before, after }) => before?.hash !== after?.hash)
      emit({ type: 'changed', by: 'command', files })
      return result
    },
  }
}
