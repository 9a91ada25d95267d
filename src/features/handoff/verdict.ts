/** What came of a check. The badge, the rules, the brief and a handoff's report all go by this. */
import type { ResultEntry } from '../../protocol/entries'
import type { Run } from './commands'

export type Verdict = 'passed' | 'failing' | 'unverified'

const FAILED =
  /(?<![\w.])[1-9]\d* (?:\w+ )?(?:failed|failing|failures?|errors?)\b|^\W*(?:FAIL|not ok|fail [1-9])|\berror(?::|\[| TS)/m
/** A runner's summary. One test's "ok" or "PASS" says nothing of the rest. */
const PASSED =
  /\b[1-9]\d* (?:\w+ )?(?:passed|passing)\b|^\W*pass [1-9]\d*\s+\W*fail 0|\b[1-9]\d* \w+, 0 failures|^Ran [1-9].*\s+OK\b|^OK \([1-9]|^ok\s+\S+\s+(?:[\d.]+s|\(cached\))/m

export const outputOf = ({ view, text }: ResultEntry): string => (view?.type === 'terminal' ? view.output : text)

/** Where the exit code is another program's, only the output can tell, and it may not. */
export function verdictOf({ masked }: Run, result: ResultEntry): Verdict {
  const output = outputOf(result)
  const succeeded = hasSucceeded(result)
  if (succeeded === undefined) return 'unverified'
  if (!masked) return succeeded ? 'passed' : 'failing'
  return FAILED.test(output) ? 'failing' : succeeded && PASSED.test(output) ? 'passed' : 'unverified'
}

/** Gives nothing while it runs. Only a command that ended within its own call has a memo; a job says so in words. */
function hasSucceeded({ memo, outcome, text }: ResultEntry): boolean | undefined {
  if (memo) return outcome === 'ok'
  const [, code] = /\[Exit code (\d+)\.\]$/.exec(text) ?? []
  return code === undefined ? undefined : code === '0'
}

export const hasFailed = (run: Run | undefined, result: ResultEntry): boolean =>
  result.outcome === 'failed' || (run?.check !== undefined && verdictOf(run, result) === 'failing')

const MASK =
  /(?:\s+(?:\d?>&\d|[\d&]?> ?\/dev\/null))*\s*(?:(?:\|&?\s*(?:tail|head|cat|tee|e?grep|rg)|\|\|\s*true|(?:\|\||;)\s*echo)\b(?:'[^']*'|"[^"]*"|[^'"|;&\n])*|&\s*)$/

/** The command without what was put after it to trim its output, so that the exit code is its own. */
export const unmasked = (text: string): string => (MASK.test(text) ? unmasked(text.replace(MASK, '')) : text)
