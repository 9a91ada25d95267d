/** The verdict on a command line: the strictest of those on its parts and on the files that they touch. */
import { resolve } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import type { Verdict } from '../permissions'
import { isFolder } from '../shell/disk'
import type { Access, Command, Part } from '../shell/parts'
import { oneLine } from '../text'
import { type Context, judgeFile } from './files'
import type { Permissions } from './host'
import { irreplaceable } from './places'
import { judgeGit, judgeRemoval, judgeSearch } from './reach'
import { decidingRule, fixedVerdict, matchesText } from './rules'
import { ALLOW, ask, deny, strictest } from './verdicts'

const BATCH = 200

export async function judgeCommand(context: Context, { parts }: Command): Promise<Verdict> {
  const accesses = parts.flatMap(({ files }) => files)
  const block = await findBlock(context, parts, accesses)
  if (block) return deny(`${block} No setting allows that.`)

  const own = parts.map((part) => judgePart(context.permissions, part))
  const distinct = new Map(accesses.map((access) => [access.mode + access.path, access]))
  const named = await inBatches([...distinct.values()], async ({ mode, path }) =>
    mode === 'erase' ? ALLOW : judgeFile(context, mode, path),
  )
  // Why a file is guarded tells the user more than that a program is unknown.
  const verdict = strictest([...named, ...own])
  if (verdict.kind === 'deny') return verdict

  const reached: Verdict[] = []
  // One at a time, since walks that ran together would add up their turns on the thread.
  for (const { mode, path, descent } of accesses) {
    if (!descent || !isFolder(path)) continue
    reached.push(await (mode === 'read' ? judgeSearch(context, path, descent) : judgeRemoval(context, path)))
    await setImmediate()
  }
  // Git is asked only about a repository that the command itself may look at.
  const printed = parts.flatMap(({ kind, revealed }) => (revealed && kind === 'reads' ? revealed : []))
  const listed = printed.map(async (listing) => {
    const access = await judgeFile(context, 'list', listing.cwd)
    return access.kind === 'allow' ? judgeGit(context, listing) : access
  })
  return strictest([...reached, ...(await Promise.all(listed)), verdict])
}

/** `xargs` can name every file of a project, and judging them all at once would hold the thread for seconds. */
async function inBatches(accesses: Access[], judge: (access: Access) => Promise<Verdict>): Promise<Verdict[]> {
  const verdicts: Verdict[] = []
  for (let at = 0; at < accesses.length; at += BATCH) {
    if (at > 0) await setImmediate()
    verdicts.push(...(await Promise.all(accesses.slice(at, at + BATCH).map(judge))))
  }
  return verdicts
}

async function findBlock(
  { workspace, places }: Context,
  parts: Part[],
  accesses: Access[],
): Promise<string | undefined> {
  const blocked = parts.find(({ kind }) => kind === 'blocked')
  if (blocked) return blocked.reason
  for (const path of new Set(accesses.filter(({ mode }) => mode === 'erase').map((access) => access.path))) {
    const real = await workspace.realPath(path).catch(() => resolve(path))
    const lost = irreplaceable(places, real) ?? irreplaceable(places, resolve(path))
    if (lost) return `It could delete ${lost}.`
  }
  return undefined
}

function judgePart(permissions: Permissions, { text, aliases = [], kind, reason = '', grant }: Part): Verdict {
  const rule = text
    ? decidingRule(permissions, 'bash', ({ pattern, action }) =>
        (action === 'allow' ? [text] : [text, ...aliases]).some((spelling) => matchesText(pattern, spelling)),
      )
    : undefined
  const fixed = fixedVerdict(rule, `"${oneLine(text, 60)}"`)
  if (fixed) return fixed
  if (rule?.action === 'deny') return deny(`The rule "${rule.pattern}" forbids "${oneLine(text, 60)}".`)
  if (kind === 'unread') return ask(reason)
  if (permissions.level === 'allowAll') {
    // What is hidden could be just what a rule forbids.
    const { rules, limits, roles = [], fixed = [] } = permissions
    const forbids = [rules, limits, ...roles, fixed]
      .flat()
      .some((each) => each.kind === 'bash' && (each.action === 'deny' || (each.action === 'ask' && each.fixedBy)))
    return kind === 'hidden' && forbids ? ask(reason) : ALLOW
  }
  if (kind !== 'reads' && kind !== 'acts') return ask(reason)
  if (rule ? rule.action === 'allow' : kind === 'reads') return ALLOW
  const pattern = kind === 'reads' && !text.includes('*') ? text : grant
  const why = rule ? `The rule "${rule.pattern}" asks before "${oneLine(text, 60)}".` : reason
  return ask(why, pattern ? { kind: 'bash', pattern } : undefined)
}
