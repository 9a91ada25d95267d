import { resolve } from 'node:path'
import { readGit } from './git'

const DIFF = ['diff', '--no-ext-diff', '--no-textconv', '--no-color', '--no-renames', '--relative']

/** The changes in a folder since the last commit, or only the staged ones, less the files that `mayShow` holds back. */
export async function gitChanges(
  root: string,
  { staged, mayShow, signal }: { staged?: boolean; mayShow(path: string): Promise<boolean>; signal?: AbortSignal },
): Promise<string> {
  const git = (...args: string[]): Promise<string> => readGit(root, args, signal)
  const list = async (...args: string[]): Promise<string[]> => (await git(...args, '-z')).split('\0').filter(Boolean)
  const hasCommits = (await git('rev-list', '--max-count=1', '--ignore-missing', 'HEAD')) !== ''
  const diff = [...DIFF, staged || !hasCommits ? '--cached' : 'HEAD']

  const withheld: string[] = []
  for (const name of await list(...diff, '--name-only')) if (!(await mayShow(resolve(root, name)))) withheld.push(name)
  const patch = await git(...diff, '--', '.', ...withheld.map((name) => `:(exclude,literal)${name}`))
  const untracked = staged ? [] : await list('ls-files', '--others', '--exclude-standard')
  const section = (heading: string, names: string[]): string =>
    names.length > 0 ? `${heading}:\n${names.join('\n')}\n` : ''
  return patch + section('Changed, but not shown', withheld) + section('New files', untracked)
}
