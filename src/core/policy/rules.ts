/** Matches the user's rules against commands, names and paths. */
import { isAbsolute, relative } from 'node:path'
import picomatch from 'picomatch'
import { expandHome, isInside, slashed } from '../paths'
import type { Verdict } from '../permissions'
import type { Rule } from '../settings'
import type { Permissions } from './host'
import { ask, deny } from './verdicts'

const IGNORES_CASE = process.platform === 'win32' || process.platform === 'darwin'

/** The rule that decides, if any does. A grant counts as a rule that allows, where no rule denies. */
export function decidingRule(
  { rules, limits, roles = [], grants, fixed = [] }: Permissions,
  kind: Rule['kind'],
  matches: (rule: Rule) => boolean,
): Rule | undefined {
  const applies = (rule: Rule): boolean => rule.kind === kind && matches(rule)
  const own = rules.findLast(applies)
  const ofRoles = roles.flatMap((role) => role.findLast(applies) ?? []).filter(({ action }) => action !== 'allow')
  const limiting = [...limits.filter(applies), ...ofRoles]
  const above = fixed.findLast(applies)
  if (above?.action === 'allow') return ofRoles.find(({ action }) => action === 'deny') ?? ofRoles[0] ?? above
  return (
    [above, own, ...limiting].find((rule) => rule?.action === 'deny') ??
    above ??
    grants.map((grant): Rule => ({ ...grant, action: 'allow' })).find(applies) ??
    limiting[0] ??
    own
  )
}

/** What the organisation has fixed holds at every level, and "Always allow" would not lift it. */
export function fixedVerdict(rule: Rule | undefined, subject: string): Verdict | undefined {
  if (!rule?.fixedBy || rule.action === 'allow') return undefined
  const by = `The rule "${rule.pattern}" of ${rule.fixedBy}`
  return rule.action === 'deny' ? deny(`${by} forbids ${subject}.`) : ask(`${by} asks before ${subject}.`)
}

/** Patterns are few, and are matched at every call. */
function cached<T>(compile: (pattern: string) => T): (pattern: string) => T {
  const cache = new Map<string, T>()
  return (pattern) => {
    const compiled = cache.get(pattern) ?? compile(pattern)
    cache.set(pattern, compiled)
    return compiled
  }
}

const textPattern = cached((pattern) => {
  const pieces = pattern.trim().replace(/\s+/g, ' ').split('*')
  const source = pieces.map((piece) => piece.replace(/[^\w ]/g, '\\$&')).join('.*')
  return new RegExp(`^${source.replace(/ \.\*$/, '( .*)?')}$`, 's')
})

/** `*` matches anything, and `npm test *` also matches `npm test`. */
export const matchesText = (pattern: string, text: string): boolean => textPattern(pattern).test(text)

export const isAbsolutePattern = (pattern: string): boolean => isAbsolute(expandHome(pattern))

/** As in an ignore file, a bare name matches at any depth, and a folder's pattern covers what is in it. */
const pathPattern = cached((pattern) => {
  const glob = (pattern.startsWith('~') ? slashed(expandHome(pattern)) : pattern).replace(/(?<=.)\/$/, '')
  const anchored = glob.includes('/') ? glob.replace(/^\.\//, '') : `**/${glob}`
  return picomatch([anchored, `${anchored}/**`], { dot: true, nocase: IGNORES_CASE, nonegate: true })
})

/** A relative pattern starts from whichever of the open folders holds the path. */
export function matchesPath(pattern: string, path: string, roots: readonly string[]): boolean {
  const matches = pathPattern(pattern)
  const holders = isAbsolutePattern(pattern) ? [] : roots.filter((root) => isInside(root, path))
  if (holders.length === 0) return matches(slashed(path))
  return holders.some((root) => (root === path ? /^\*+$/.test(pattern) : matches(slashed(relative(root, path)))))
}

/** A pattern for this path alone. */
export const literalPattern = (path: string): string => slashed(path).replace(/[*?[\]{}()!|+@]/g, '\\$&')
