/** Sums with git's trees and commits. Nothing here changes a file, an index or a ref. */
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { type Checkout, nulSeparated } from './checkout'

/** A file's mode and object, as in `100644 e69de2…`. */
type Entry = string

export interface Edit {
  path: string
  before?: Entry
  after?: Entry
}

/** Marks the commits that hold a user's uncommitted work or a set-up's leavings, which no branch of theirs may reach. */
export const SNAPSHOT_EMAIL = 'snapshot@tiller.invalid'
export const SUBMODULE = '160000'

export const reversed = ({ path, before, after }: Edit): Edit => ({ path, before: after, after: before })
export const pathsOf = (edits: Edit[]): string[] => edits.map((edit) => edit.path)
export const byPath = (edits: Edit[]): Map<string, Edit> => new Map(edits.map((edit) => [edit.path, edit]))

/** The folders that lead to a path, outermost first. */
export const foldersOf = (path: string): string[] => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))

export async function withScratchIndex<T>(
  git: Checkout,
  work: (scratch: Checkout, file: string) => Promise<T>,
): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'tiller-index-'))
  const index = join(folder, 'index')
  return work(git.with({ index }), index).finally(() => rm(folder, { recursive: true, force: true }))
}

/** Reads git's raw diff format. */
export function parseEdits(fields: string[]): Edit[] {
  const entry = (mode?: string, id?: string): Entry | undefined => (Number(mode) ? `${mode} ${id}` : undefined)
  return fields.flatMap((field, at) => {
    if (at % 2) return []
    const [oldMode, newMode, oldId, newId] = field.slice(1).split(' ')
    return { path: fields[at + 1] ?? '', before: entry(oldMode, oldId), after: entry(newMode, newId) }
  })
}

export async function diff(git: Checkout, from: string, to: string, ...options: string[]): Promise<Edit[]> {
  if (from === to) return []
  return parseEdits(await git.list(['diff-tree', '-r', '-z', '--ignore-submodules=none', ...options, from, to]))
}

export async function stage(git: Checkout, edits: Edit[]): Promise<void> {
  const absent = `0 ${'0'.repeat(git.place.emptyTree.length)}`
  const input = nulSeparated(edits.map(({ path, after }) => `${after ?? absent}\t${path}`))
  await git.run(['update-index', '-z', '--index-info'], { input })
}

/** The tree with the edits made, whatever it had at their paths. */
export async function overlay(git: Checkout, tree: string, edits: Edit[]): Promise<string> {
  if (!edits.length) return tree
  return withScratchIndex(git, async (scratch) => {
    await scratch.run(['read-tree', tree])
    await stage(scratch, edits)
    return scratch.run(['write-tree'])
  })
}

export const identity = (role: 'AUTHOR' | 'COMMITTER', name: string, email: string): NodeJS.ProcessEnv => ({
  [`GIT_${role}_NAME`]: name,
  [`GIT_${role}_EMAIL`]: email,
})

const tiller = (email: string): NodeJS.ProcessEnv => ({
  ...identity('AUTHOR', 'Tiller', email),
  ...identity('COMMITTER', 'Tiller', email),
})

type Parents = (string | undefined)[]

function commitArguments(tree: string, parents: Parents): string[] {
  return ['commit-tree', `${tree}^{tree}`, ...[...new Set(parents)].flatMap((id) => (id ? ['-p', id] : []))]
}

export function snapshotCommit(git: Checkout, tree: string, parents: Parents, message: string): Promise<string> {
  return git.run(commitArguments(tree, parents), { input: `${message}\n`, variables: tiller(SNAPSHOT_EMAIL) })
}

/** A commit in the user's name, or in Tiller's if git knows none. */
export function workCommit(
  git: Checkout,
  tree: string,
  parents: Parents,
  message: string,
  author?: NodeJS.ProcessEnv,
): Promise<string> {
  const attempt = (fallback?: NodeJS.ProcessEnv): Promise<string> =>
    git.run(commitArguments(tree, parents), { input: `${message.trim()}\n`, variables: { ...fallback, ...author } })
  return attempt().catch(() => attempt(tiller('tiller@tiller.invalid')))
}

/** Merges three ways. Where a conflict cannot be shown with markers, the tree has our version. */
export async function combine(
  git: Checkout,
  base: string,
  ours: string,
  theirs: string,
): Promise<{ tree: string; conflicts: string[] }> {
  // Before git 2.40 the base cannot be named, so both sides are made its children.
  const root = await snapshotCommit(git, base, [], 'Base')
  const sides = await Promise.all([ours, theirs].map((tree) => snapshotCommit(git, tree, [root], 'Side')))
  const command = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ...sides]
  const [tree, ...conflicts] = await git.list(command, { mayFail: true, config: ['merge.directoryRenames=false'] })
  if (!tree) throw new Error('git merge-tree gave no result.')
  return { tree, conflicts }
}

/** The files that have more conflict markers in `to` than in `from`. */
export async function withNewMarkers(git: Checkout, from: string, to: string): Promise<string[]> {
  const marker = '^(<{7}|>{7}) '
  const count = async (entry?: Entry): Promise<number> =>
    entry ? ((await git.run(['cat-file', 'blob', entry.slice(7)])).match(new RegExp(marker, 'gm'))?.length ?? 0) : 0
  const files: string[] = []
  // A conflict needs both sides to have the file. Markers in a new one are its content, as in a test's fixture.
  for (const { path, before, after } of await diff(git, from, to, `-G${marker}`, '--diff-filter=M'))
    if ((await count(after)) > (await count(before))) files.push(path)
  return files
}
