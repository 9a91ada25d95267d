/** Words the outcome of a handoff, with Tiller's findings kept apart from what the CLI claims. */
import { shortPath } from '../../../core/paths'
import { clip, plural } from '../../../core/text'
import type { Result } from '../../../core/tool'
import type { Workspace } from '../../../core/workspace'
import type { Change, Check } from './verify'

const MAX_NAMED = 30
const MAX_WORDS = 4000

interface Findings {
  title: string
  /** Why the CLI did not finish its turn. */
  problem?: string
  words: string
  undone: string[]
  changes: Change[]
  check?: Check
}

const some = (items: string[]): string =>
  items.slice(0, MAX_NAMED).join(', ') + (items.length > MAX_NAMED ? ` and ${items.length - MAX_NAMED} more` : '')

function wordFor({ check }: Findings): 'passed' | 'failed' | 'not verified' | 'not run' {
  if (check?.result.outcome !== 'ok' && check?.result.outcome !== 'failed') return 'not run'
  return check.verdict === 'unverified' ? 'not verified' : check.verdict === 'failing' ? 'failed' : 'passed'
}

const PHRASES = {
  passed: 'passed',
  failed: 'failed',
  'not verified': 'hides its exit code and printed no summary, so the work is not verified',
  'not run': 'was not run',
}

function summary(findings: Findings, roots: Workspace['roots']): string[] {
  const { title, changes, undone, check } = findings
  const name = ({ path, kind }: Change): string =>
    `\`${shortPath(roots, path)}\`${kind === 'changed' ? '' : ` (${kind})`}`
  const forbidden = changes.filter((change) => change.forbidden)
  return [
    changes.length > 0
      ? `${title} changed ${plural(changes.length, 'file')}: ${some(changes.map(name))}.`
      : `${title} changed no files.`,
    ...(forbidden.length > 0 ? [`A rule forbids editing ${some(forbidden.map(name))}.`] : []),
    ...(undone.length > 0 ? [`${some([...new Set(undone)])}.`] : []),
    check
      ? `The check \`${check.command}\` ${PHRASES[wordFor(findings)]}.`
      : 'No check was run, so the work is not verified.',
  ]
}

/** Its view is what the user is told, and its text what the model is. */
export function report(findings: Findings, roots: Workspace['roots']): Result {
  const { title, problem, words, changes, check } = findings
  const verdict = wordFor(findings)
  const told = [...(problem ? [problem] : []), ...(problem && changes.length === 0 ? [] : summary(findings, roots))]
  const said = words ? [`${title} said:\n${clip(words, MAX_WORDS)}`] : []
  const printed = check && verdict !== 'passed' ? [check.result.text] : []
  return {
    outcome: problem ? 'error' : verdict === 'failed' ? 'failed' : 'ok',
    text: [...told, ...printed, ...said].join('\n'),
    view: { type: 'text', text: [...(problem ? [] : said), told.join(problem ? '\n' : ' ')].join('\n\n') },
    facts: problem
      ? undefined
      : [`${plural(changes.length, 'file')} changed`, check ? `check ${verdict}` : 'not verified'],
  }
}
