/** The verdict on one file, whichever tool or command reaches it. */
import { relative, resolve } from 'node:path'
import type { Grant } from '../../protocol/entries'
import { shortPath } from '../paths'
import type { Verdict } from '../permissions'
import type { Rule } from '../settings'
import { isFolder } from '../shell/disk'
import type { Access } from '../shell/parts'
import { CONFIGURATION, type Guard, SECRET, spellsOut, WRITE_GUARDS } from './guards'
import type { Permissions, PolicyHost } from './host'
import { isForTheModel, isInTillerHome, isScratch, type Places, rootOf } from './places'
import { decidingRule, fixedVerdict, isAbsolutePattern, literalPattern, matchesPath } from './rules'
import { ALLOW, ask, deny, strictest } from './verdicts'

/** All that one verdict rests on. */
export interface Context extends Pick<PolicyHost, 'workspace' | 'probe'> {
  permissions: Permissions
  places: Places
  /** A command may use temporary folders, and a tool has no need to. */
  byCommand: boolean
}

export type Mode = Exclude<Access['mode'], 'erase'>

/** Both the path as given and what it really is must pass. */
export async function judgeFile(context: Context, mode: Mode, path: string): Promise<Verdict> {
  const given = resolve(path)
  const real = await context.workspace.realPath(path).catch(() => undefined)
  if (real === undefined)
    return strictest([judgeSpelling(context, mode, given, true), ask(`Where ${given} leads cannot be told.`)])
  const verdict = judgeSpelling(context, mode, real, true)
  return real === given ? verdict : strictest([verdict, judgeSpelling(context, mode, given, false)])
}

export function judgeSpelling(context: Context, mode: Mode, path: string, isReal: boolean): Verdict {
  const { permissions, places, workspace } = context
  const kind = mode === 'write' || mode === 'redirect' ? 'edit' : 'read'
  const root = rootOf(places, path)
  const outside = isReal && !root && mode !== 'mention' && !(kind === 'read' && isForTheModel(places, path))
  const guard = guardOf(places, mode, path, root)

  const matches = ({ pattern }: Rule): boolean => matchesPath(pattern, path, places.roots)
  const lifts = ({ pattern }: Rule): boolean =>
    (!outside || isAbsolutePattern(pattern)) && (!guard || spellsOut(pattern, guard))
  const rule = decidingRule(permissions, kind, matches)
  const shown = (): string => shortPath(workspace.roots, path)
  const verb = kind === 'edit' ? 'changing' : 'reading'
  const fixed = rule?.fixedBy && fixedVerdict(rule, `${verb} ${shown()}`)
  if (fixed) return fixed
  if (rule?.action === 'deny') return deny(`The rule "${rule.pattern}" forbids ${verb} ${shown()}.`)
  // A broad rule that allows neither lifts a guard nor hides a narrow one that does.
  const lifted = decidingRule(permissions, kind, (each) => matches(each) && (each.action !== 'allow' || lifts(each)))
  if (lifted?.action === 'allow') return ALLOW

  const asks = (reason: string): Verdict =>
    ask(reason, guard?.grantable === false ? undefined : grantFor(context, kind, path))
  const lenient = permissions.level === 'allowAll'
  if (guard && (guard.firm || !lenient)) return asks(`${shown()} ${guard.because}.`)
  const scratch = context.byCommand && isScratch(places, path)
  if (outside && !(lenient && (kind === 'read' || scratch))) return asks(`${path} is outside the workspace.`)
  if (lenient || rule?.action === 'allow') return ALLOW
  if (rule) return asks(`The rule "${rule.pattern}" asks before ${verb} ${shown()}.`)
  if (mode === 'redirect') return asks(`It writes its output to ${shown()}.`)
  if (kind === 'edit' && permissions.level === 'askBeforeEdits' && path !== root)
    return asks(`It changes ${shown()}, and Tiller is set to ask before edits.`)
  return ALLOW
}

function guardOf(places: Places, mode: Mode, path: string, root: string | undefined): Guard | undefined {
  if (mode === 'list') return undefined
  if (mode === 'read' || mode === 'mention') return SECRET.covers(path) ? SECRET : undefined
  if (isInTillerHome(places, path)) return CONFIGURATION
  const inRoot = root ? relative(root, path) : path
  return WRITE_GUARDS.find((guard) => guard.covers(guard === SECRET ? path : inRoot))
}

/** With several folders open, a relative pattern would hold in each of them. */
function grantFor({ workspace, places }: Context, kind: Grant['kind'], path: string): Grant {
  const root = workspace.roots.length === 1 ? rootOf(places, path) : undefined
  const pattern = root && root !== path ? `./${literalPattern(relative(root, path))}` : literalPattern(path)
  return { kind, pattern: isFolder(path) ? `${pattern.replace(/\/$/, '')}/**` : pattern }
}
