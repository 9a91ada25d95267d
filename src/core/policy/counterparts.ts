/** A worktree is a copy of the user's files, so a rule that names one of those by its full path covers the copy too. */
import { join, relative, resolve, sep } from 'node:path'
import { isInside } from '../paths'
import type { Policy } from '../permissions'
import { findRepository } from '../shell/disk'
import type { GitListing, Part } from '../shell/parts'
import type { Workspace } from '../workspace'

/** Has the user's `policy` judge each path in a worktree as the file that it stands for, as well. Only its denials mean anything. */
export function withCounterparts(policy: Policy, workspace: Workspace, tillerHome: () => string): Policy {
  return async (effects) => {
    const top = findRepository(workspace.roots[0])?.top
    if (!top) return policy(effects)
    const projects = join(tillerHome(), 'projects')
    const stores = [projects, await workspace.realPath(projects)]

    function counterpart(path: string): string | undefined {
      const store = stores.find((each) => isInside(each, path))
      const [, kind, slug, ...rest] = store ? relative(store, path).split(sep) : []
      return top && kind === 'worktrees' && slug ? join(top, ...rest) : undefined
    }

    async function spellings(path: string): Promise<string[]> {
      const real = await workspace.realPath(path).catch(() => path)
      return [...new Set([path, ...[resolve(path), real].flatMap((each) => counterpart(each) ?? [])])]
    }

    const widen = async (paths: readonly string[] = []): Promise<string[]> =>
      (await Promise.all(paths.map(spellings))).flat()

    /** Git still looks at the worktree, but from the user's folder, and the names that it prints are taken for theirs. */
    function listedForUser(listing: GitListing): GitListing {
      const there = (args: string[]): string[] => ['-C', listing.cwd, ...args]
      const { args, commit } = listing
      const [cwd, top] = [workspace.roots[0], counterpart(listing.top)]
      return top ? { ...listing, cwd, top, args: there(args), commit: commit && there(commit) } : listing
    }

    async function widenPart({ files, revealed, ...part }: Part): Promise<Part> {
      const accesses = files.map(async (access) => (await spellings(access.path)).map((path) => ({ ...access, path })))
      const words = part.text.split(' ').map((word) => counterpart(word) ?? word)
      return {
        ...part,
        aliases: [...(part.aliases ?? []), words.join(' ')],
        files: (await Promise.all(accesses)).flat(),
        revealed: revealed && listedForUser(revealed),
      }
    }

    const { reads, writes, reveals, command } = effects
    return policy({
      ...effects,
      reads: await widen(reads),
      writes: await widen(writes),
      reveals: await widen(reveals),
      command: command && { ...command, parts: await Promise.all(command.parts.map(widenPart)) },
    })
  }
}
