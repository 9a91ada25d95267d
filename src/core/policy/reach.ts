/** Whether a command that goes through many files would come upon one that is secret, or that a rule protects. */
import { resolve } from 'node:path'
import type { Verdict } from '../permissions'
import { findRepository, walk } from '../shell/disk'
import { paced } from '../shell/pacing'
import { type Descent, type GitListing, UNKNOWN } from '../shell/parts'
import { type Context, judgeFile, judgeSpelling } from './files'
import { matchesPath } from './rules'
import { isSecretPath } from './secrets'
import { ALLOW, ask, strictest } from './verdicts'

/** These hold other people's files, whose test keys are nobody's secret, and most of a project's bulk. */
const FOREIGN = new Set(['.git', 'node_modules', 'site-packages'])

const patternsAgainst = ({ permissions: { rules, limits } }: Context, kind: 'read' | 'edit'): string[] =>
  [...rules, ...limits].filter((rule) => rule.kind === kind && rule.action !== 'allow').map(({ pattern }) => pattern)

/** A quick test that lets nearly every file by. */
function suspicion(context: Context): (path: string) => boolean {
  const patterns = patternsAgainst(context, 'read')
  return (path) => isSecretPath(path) || patterns.some((pattern) => matchesPath(pattern, path, context.places.roots))
}

function judgeReached(context: Context, paths: string[]): Verdict {
  const verdict = strictest(paths.map((path) => judgeSpelling(context, 'mention', path, false)))
  return verdict.kind === 'allow'
    ? verdict
    : { ...verdict, reason: `It would reach a file that is kept back: ${verdict.reason}` }
}

export async function judgeSearch(context: Context, given: string, descent: Descent): Promise<Verdict> {
  const folder = await context.workspace.realPath(given)
  const isSuspect = suspicion(context)
  const links: string[] = []
  let suspects: string[] = []
  const search = walk(folder, (entry) => {
    if (descent.skips?.(entry) || (FOREIGN.has(entry.name) && !descent.followsLinks)) return false
    if (entry.kind === 'link' && descent.followsLinks) links.push(entry.path)
    if (entry.kind === 'file' && isSuspect(entry.path)) suspects.push(resolve(entry.path))
    return entry.kind === 'folder' || descent.followsLinks === true
  })
  let complete = await paced(search)

  // Only now is it worth a process to learn what the ignore files exclude.
  if (
    descent.obeysIgnoreFiles &&
    !descent.followsLinks &&
    (suspects.length > 0 || !complete) &&
    findRepository(folder)
  ) {
    const walked = new Set(suspects)
    const searched = await context.workspace.listFiles([folder])
    suspects = searched.filter((path) => (complete ? walked.has(path) : isSuspect(path)))
    complete = true
  }
  return strictest([
    judgeReached(context, suspects),
    ...(await Promise.all(links.map((link) => judgeFile(context, 'read', link)))),
    complete ? ALLOW : ask(`${folder} holds too many files to check for secrets.`),
  ])
}

/** Deleting a folder changes every file in it. */
export async function judgeRemoval(context: Context, folder: string): Promise<Verdict> {
  const patterns = patternsAgainst(context, 'edit')
  if (patterns.length === 0) return ALLOW
  const verdicts: Verdict[] = []
  const search = walk(resolve(folder), ({ path, kind }) => {
    const ruled = patterns.some((pattern) => matchesPath(pattern, path, context.places.roots))
    if (ruled) verdicts.push(judgeSpelling(context, 'write', resolve(path), false))
    return kind === 'folder'
  })
  await paced(search)
  return strictest(verdicts)
}

/** Where git refuses to name the commit, the shell leaves nothing in its place. */
async function withCommit(
  { probe }: Context,
  cwd: string,
  args: string[],
  query: string[],
): Promise<string[] | undefined> {
  const printed = await probe.git(cwd, query)
  if (printed === 'failed') return undefined
  const [hash = ''] = printed === 'refused' ? [] : printed
  return args.map((arg) => (arg.startsWith(UNKNOWN) ? hash + arg.slice(UNKNOWN.length) : arg)).filter(Boolean)
}

export async function judgeGit(context: Context, { cwd, top, args, commit, failsAlike }: GitListing): Promise<Verdict> {
  const known = commit ? await withCommit(context, cwd, args, commit) : args
  const listing = known ? await context.probe.git(cwd, known) : 'failed'
  if (listing === 'refused' && failsAlike) return ALLOW
  if (typeof listing === 'string') return ask('Git could not say which files this would print.')
  return judgeReached(context, [...new Set(listing)].map((name) => resolve(top, name)).filter(suspicion(context)))
}
