/** The names that can follow an `@`, for a composer to suggest. */
import { shortPath } from '../../core/paths'
import type { Workspace } from '../../core/workspace'

/** Long enough to type a name without listing the files again. */
const FRESH_MS = 5000

let listing: { workspace: Workspace; names: Promise<string[]> } | undefined

export const mentionOf = (name: string): string => (/[\s`]|[.,;:!?)]$/.test(name) ? `@"${name}"` : `@${name}`)

/** The best first, or with no query those of the top folder. A folder's name ends in a slash. */
export async function findNames(workspace: Workspace, query: string, limit: number): Promise<string[]> {
  const { default: fuzzysort } = await import('fuzzysort')
  if (listing?.workspace !== workspace) {
    const names = listNames(workspace)
    listing = { workspace, names }
    const forget = (): void => {
      if (listing?.names === names) listing = undefined
      fuzzysort.cleanup()
    }
    void Promise.allSettled([names]).then(() => setTimeout(forget, FRESH_MS).unref())
  }
  const names = await listing.names
  if (query) return fuzzysort.go(query, names, { limit, threshold: 0 }).map(({ target }) => target)
  const atTop = names.filter((name) => !/\/./.test(name))
  return atTop.sort().slice(0, limit)
}

async function listNames(workspace: Workspace): Promise<string[]> {
  const files = (await workspace.listFiles(workspace.roots)).map((path) => shortPath(workspace.roots, path))
  const folders = new Set<string>()
  for (const file of files)
    for (let end = file.lastIndexOf('/'); end > 0; end = file.lastIndexOf('/', end - 1)) {
      const folder = file.slice(0, end + 1)
      // Those above it are known too.
      if (folders.has(folder)) break
      folders.add(folder)
    }
  return [...files, ...folders]
}
