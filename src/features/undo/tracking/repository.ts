/**
 * Lets a git repository stand in for copies of its clean files, and name the files that may have changed.
 * It is only ever read.
 */
import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { dirname, join, resolve, sep } from 'node:path'
import { setImmediate as breathe } from 'node:timers/promises'
import { isSecretPath } from '../../../core/policy/secrets'
import { readGit, readGitBytes } from '../../../node/git'
import { type FileState, statFile } from '../file-state'
import { stampOf } from './copies'

const STATUS = [
  'status',
  '--porcelain',
  '-z',
  '-uall',
  '--ignored=matching',
  '--no-renames',
  '--ignore-submodules=all',
  '.',
]
const SUBMODULE = '160000'
const SHA1_DIGITS = 40

/** A file as it was when tracking began, if git called it clean then. */
export interface Indexed {
  object: string
  size: number
  mode: number
}

export interface Suspects {
  files: string[]
  /** Nested repositories, of whose files this one knows nothing. */
  folders: string[]
}

export class Repository {
  readonly indexed = new Map<string, Indexed>()
  private indexStamp?: string
  private firstStatus?: Promise<string>
  private submodules: string[] = []
  /** Files that git has been told not to look at. */
  private unwatched: string[] = []
  /** In the index but not on disk when tracking began, so their return would leave the status clean. */
  private readonly absent: string[] = []

  private constructor(
    private readonly root: string,
    private readonly top: string,
    private readonly indexPath: string,
  ) {}

  /** Gives nothing if git is missing, or tracks nothing in the folder. */
  static async open(root: string): Promise<Repository | undefined> {
    if (!hasGitAbove(root)) return undefined
    try {
      const [up = '', index = ''] = (await readGit(root, ['rev-parse', '--show-cdup', '--git-path', 'index'])).split(
        '\n',
      )
      const repository = new Repository(root, resolve(root, up), resolve(root, index))
      await repository.recordIndex()
      return repository.indexed.size > 0 ? repository : undefined
    } catch {
      return undefined
    }
  }

  /** Every file that may differ from `indexed`. Of ignored files only secrets count, as nothing can rebuild them. */
  async suspects(): Promise<Suspects> {
    const status = (await (this.firstStatus ?? readGit(this.root, STATUS))).split('\0').filter(Boolean)
    this.firstStatus = undefined
    const names = status.filter((line) => line[0] !== '!' || isSecretPath(line.slice(3))).map((line) => line.slice(3))
    const restaged = await this.changedInIndex()
    const absolute = (name: string): string => resolve(this.top, name)
    return {
      files: [
        ...names.filter((name) => !name.endsWith('/')).map(absolute),
        ...restaged,
        ...this.unwatched,
        ...this.absent,
      ],
      folders: [...names.filter((name) => name.endsWith('/')).map(absolute), ...this.submodules],
    }
  }

  /** Leaves out a file whose exact bytes git cannot give back, as with LFS. */
  async load(files: Indexed[]): Promise<Map<Indexed, FileState>> {
    const states = new Map<Indexed, FileState>()
    if (files.length === 0) return states
    const request = files.map(({ object }) => `${object}\n`).join('')
    const output = await readGitBytes(this.root, ['cat-file', '--batch'], undefined, request).catch(() =>
      Buffer.alloc(0),
    )
    let at = 0
    for (const file of files) {
      const start = output.indexOf('\n', at) + 1
      const length = /^\w+ blob (\d+)\n$/.exec(output.toString('latin1', at, start))?.[1]
      at = length ? start + Number(length) + 1 : start
      if (!length) continue
      const stored = output.subarray(start, at - 1)
      // Git may have stored CRLF as LF. The size on disk says whether it did.
      const bytes =
        stored.length === file.size ? stored : Buffer.from(stored.toString('latin1').replaceAll('\n', '\r\n'), 'latin1')
      if (bytes.length === file.size) states.set(file, { bytes, mode: file.mode })
    }
    return states
  }

  private async recordIndex(): Promise<void> {
    // Git works on this while the index is being noted.
    this.firstStatus = readGit(this.root, STATUS)
    this.firstStatus.catch(() => Object.assign(this, { firstStatus: undefined }))
    for (const [index, { path, object }] of (await this.readIndex()).entries()) {
      const stats = statFile(path)
      if (stats) this.indexed.set(path, { object, size: stats.size, mode: stats.mode })
      else this.absent.push(path)
      if (index % 500 === 499) await breathe()
    }
  }

  /** A commit or a checkout changes files and leaves the status clean. */
  private async changedInIndex(): Promise<string[]> {
    if (this.indexStamp === stampOf(statFile(this.indexPath))) return []
    const entries = await this.readIndex()
    const present = new Set(entries.map(({ path }) => path))
    const changed = entries.filter(({ path, object }) => this.indexed.get(path)?.object !== object)
    return [...changed.map(({ path }) => path), ...[...this.indexed.keys()].filter((path) => !present.has(path))]
  }

  private async readIndex(): Promise<{ path: string; object: string }[]> {
    this.indexStamp = stampOf(statFile(this.indexPath))
    const lines = (await readGit(this.root, ['ls-files', '--stage', '-v', '-z'])).split('\0').filter(Boolean)
    // Git's paths are already normal, and `join` would take longer than git did.
    const base = join(this.root, sep)
    const entries = lines.map((line) => {
      const [tag, mode, object = ''] = line.split(' ', 3)
      return { path: base + line.slice(line.indexOf('\t') + 1).replaceAll('/', sep), tag, mode, object }
    })
    this.submodules = entries.filter(({ mode }) => mode === SUBMODULE).map(({ path }) => path)
    const files = entries.filter(({ mode }) => mode !== SUBMODULE)
    this.unwatched = files.filter(({ tag }) => tag !== 'H').map(({ path }) => path)
    return files
  }
}

/** Whether `load` would give this very state, found out without asking git. */
export function isAsIndexed({ bytes, mode }: FileState, indexed: Indexed): boolean {
  const algorithm = indexed.object.length === SHA1_DIGITS ? 'sha1' : 'sha256'
  const isStored = (text: string): boolean =>
    createHash(algorithm).update(`blob ${text.length}\0${text}`, 'latin1').digest('hex') === indexed.object
  const text = bytes.toString('latin1')
  return (
    mode === indexed.mode &&
    bytes.length === indexed.size &&
    (isStored(text) || isStored(text.replaceAll('\r\n', '\n')))
  )
}

export function hasGitAbove(folder: string): boolean {
  return existsSync(join(folder, '.git')) || (dirname(folder) !== folder && hasGitAbove(dirname(folder)))
}
