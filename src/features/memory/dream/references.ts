/** Checks the paths and symbols that entries mention against the project. */
import { resolvePath, slashed } from '../../../core/paths'
import type { Turn } from '../../../core/thread'

const PATH = /^(?:\.\/)?[\w@.-]+(?:\/[\w@.-]+)*(?:\/|\.[a-z]{1,5})$/
const HOST = /^[^/]+\.(?:com|org|net|io|dev|app|ai|co|cloud|local)(?:\/|$)/
/** A name with a hump, an underscore or brackets. A plain word may be a program, and capitals a variable of the environment. */
const SYMBOL = /^(?:[A-Za-z_$][\w$]*\(\)|[A-Za-z]\w*[a-z][A-Z]\w*|[a-z]\w*_\w+)$/
/** What is in backticks, and what looks like a path without them. */
const MENTION = /`([^`]+)`|(?<![\w/.:@~-])[\w.-]+(?:\/[\w.-]+)+\.[a-z]{1,5}\b/g

/** Gives a function that lists what a text mentions and the project does not have. */
export function referenceChecker({ workspace, signal }: Turn): (text: string) => Promise<string[]> {
  const { roots } = workspace
  const known = new Map<string, Promise<boolean>>()
  let listing: Promise<string> | undefined

  /** A file may be named without its folders, or be one that git ignores. */
  async function hasPath(path: string): Promise<boolean> {
    for (const root of roots) if (await workspace.stat(resolvePath([root], path))) return true
    listing ??= workspace.listFiles(roots, signal).then((files) => `${slashed(files.join('\n'))}\n`)
    return (await listing).includes(`/${path.replace(/^\.\//, '')}${path.endsWith('/') ? '' : '\n'}`)
  }

  async function hasText(text: string): Promise<boolean> {
    const pattern = text.replace(/\(\)$/, '').replace(/[$.]/g, '\\$&')
    return (await workspace.search({ pattern, paths: roots, accepts: () => true }, signal)).matches.length > 0
  }

  async function exists(name: string): Promise<boolean> {
    if (SYMBOL.test(name)) return hasText(name)
    if (!PATH.test(name) || HOST.test(name)) return true
    // `config.port` looks like a file too.
    return (await hasPath(name)) || (!name.includes('/') && hasText(name))
  }

  return async (text) => {
    const missing: string[] = []
    for (const name of new Set([...text.matchAll(MENTION)].map(([whole, quoted]) => quoted ?? whole))) {
      if (!known.has(name)) known.set(name, exists(name))
      if (!(await known.get(name))) missing.push(name)
    }
    return missing
  }
}
