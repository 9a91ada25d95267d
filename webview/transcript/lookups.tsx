import type { VNode } from 'preact'
import type { StepItem } from '../../src/protocol/chat'
import { count } from '../format'
import { isUnfinished } from './group'
import { Line } from './line'
import { Step } from './step'

/** Consecutive reads and searches, as one line. A lone one is an ordinary step. */
export function Lookups({ id, steps }: { id: string; steps: StepItem[] }): VNode {
  const lines = steps.map((step) => <Step key={step.key} step={step} />)
  if (steps.length === 1) return <>{lines}</>

  const busy = steps.some(isUnfinished)
  const reads = steps.filter(({ label }) => label.action === 'read')
  const files = new Set(reads.map(({ label }) => label.location?.path ?? label.subject)).size
  const searches = steps.length - reads.length
  const parts = [files > 0 && count(files, 'file'), searches > 0 && count(searches, 'search', 'searches')]
  const summary = (
    <>
      <span>{busy ? 'Exploring' : 'Explored'}</span>{' '}
      <span class="line-subject ellipsis">{parts.filter(Boolean).join(', ')}</span>
    </>
  )
  return (
    <Line id={`lookups:${id}`} icon={busy ? 'loading' : 'search'} summary={summary}>
      <div class="nested">{lines}</div>
    </Line>
  )
}
