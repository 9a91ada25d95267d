import { hash } from 'node:crypto'
import { devNull } from 'node:os'
import { join, resolve } from 'node:path'
import { messageOf } from '../../core/text'
import { type GitOptions, runGit } from '../git'
import { withLock } from '../writer-lock'

const SETTINGS = [`core.hooksPath=${devNull}`, 'core.safecrlf=false', 'core.longpaths=true', 'submodule.recurse=false']
/** The first with `merge-tree --write-tree`, which merges without touching a file. */
const OLDEST_GIT = '2.38'

interface Options extends Omit<GitOptions, 'inherited'> {
  config?: string[]
}

interface Place {
  top: string
  /** The folder with this checkout's HEAD and index. */
  admin: string
  /** The folder with the objects and branches, which all checkouts of a repository share. */
  common: string
  emptyTree: string
  env: NodeJS.ProcessEnv
  index?: string
}

const queues = new Map<string, Promise<unknown>>()

export const nulSeparated = (items: string[]): string => items.map((item) => `${item}\0`).join('')

/** One working tree. Git is always told where its repository is, so it never looks upwards and finds another. */
export class Checkout {
  constructor(readonly place: Place) {}

  with(change: Partial<Place>): Checkout {
    return new Checkout({ ...this.place, ...change })
  }

  async bytes(args: string[], options: Options = {}): Promise<Buffer> {
    const { top, admin, index, env } = this.place
    const variables = { GIT_DIR: admin, GIT_WORK_TREE: top, GIT_INDEX_FILE: index, ...options.variables }
    const config = [...SETTINGS, ...(options.config ?? [])].flatMap((setting) => ['-c', setting])
    try {
      return await runGit(top, [...config, ...args], { ...options, inherited: env, variables })
    } catch (error) {
      options.signal?.throwIfAborted()
      throw new Error(`git ${args[0]} failed: ${messageOf(error)}`, { cause: error })
    }
  }

  async run(args: string[], options?: Options): Promise<string> {
    return (await this.bytes(args, options)).toString().trim()
  }

  /** For commands that are given `-z`. */
  async list(args: string[], options?: Options): Promise<string[]> {
    return (await this.bytes(args, options)).toString().split('\0').slice(0, -1)
  }

  async find(revision: string): Promise<string | undefined> {
    return (await this.run(['rev-parse', '--quiet', '--verify', revision], { mayFail: true })) || undefined
  }

  /** Carries out `update-ref` commands: all of them, or none. */
  async updateRefs(reason: string, commands: string[]): Promise<void> {
    await this.run(['update-ref', '-m', `tiller: ${reason}`, '--stdin'], { input: `${commands.join('\n')}\n` })
  }

  /** One at a time in a repository. Callers in this process queue, so only another window can try the lock's patience. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    const folder = join(this.place.common, 'tiller')
    const result = (queues.get(folder) ?? Promise.resolve()).then(() => withLock(folder, work))
    queues.set(
      folder,
      result.catch(() => undefined),
    )
    return result
  }
}

export interface Project {
  user: Checkout
  /** The way from the top of the checkout to the project: empty, or with a slash at its end. */
  prefix: string
}

/** Finds the checkout that holds a folder, below `ceiling` if that is given. */
export async function locate(folder: string, env: NodeJS.ProcessEnv, ceiling?: string): Promise<Project> {
  const options = { inherited: env, variables: { GIT_CEILING_DIRECTORIES: ceiling } }
  const ask = async (...args: string[]): Promise<string> => (await runGit(folder, args, options)).toString()
  const places = ['--show-toplevel', '--absolute-git-dir', '--git-common-dir', '--show-prefix', '--show-object-format']
  const [banner, answer] = await Promise.all([ask('version'), ask('rev-parse', ...places)]).catch((cause) => {
    throw new Error(`Git finds no repository at ${folder}. ${messageOf(cause).trim().split('\n').at(-1)}`, { cause })
  })
  const version = /\d+\.\d+/.exec(banner)?.[0] ?? '0'
  if (version.localeCompare(OLDEST_GIT, 'en', { numeric: true }) < 0)
    throw new Error(`Worktrees need git ${OLDEST_GIT} or later, and this is ${version}.`)
  const [top = '', admin = '', common = '', prefix = '', format = ''] = answer.split('\n')
  const place = { top: resolve(top), admin: resolve(admin), common: resolve(folder, common), env }
  return { user: new Checkout({ ...place, emptyTree: hash(format, 'tree 0\0') }), prefix }
}
