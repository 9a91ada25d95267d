/** Keeps lines of secret and forbidden files out of search results. */
import { authorize, Denied } from '../core/permissions'
import { plural } from '../core/text'
import type { CallContext, Result } from '../core/tool'
import type { Match } from '../core/workspace'
import type { StepLabel } from '../protocol/steps'

/** The files with matches that the model may not see. The user is asked, once, about those that they may allow. */
export async function filesToWithhold(
  context: CallContext,
  label: StepLabel,
  matches: Match[],
  allowed: readonly string[],
): Promise<Set<string>> {
  const paths = [...new Set(matches.map(({ path }) => path))].filter((path) => !allowed.includes(path))
  const verdicts = await Promise.all(paths.map((path) => context.policy({ reveals: [path] })))
  const judged = (kind: string): string[] => paths.filter((_, index) => verdicts[index]?.kind === kind)
  try {
    await authorize(context, label, { effects: { reveals: judged('ask') } })
    return new Set(judged('deny'))
  } catch (error) {
    if (!(error instanceof Denied)) throw error
    return new Set([...judged('deny'), ...judged('ask')])
  }
}

/** Only the user is told. To the model, even the fact of a match would give a secret away a letter at a time. */
export function noteWithheld(result: Result, withheld: Set<string>): Result {
  if (withheld.size === 0) return result
  return { ...result, facts: [...(result.facts ?? []), `${plural(withheld.size, 'file')} withheld`] }
}
