import type { ComponentChildren, VNode } from 'preact'
import type { StepItem } from '../../src/protocol/chat'
import { type StepLabel, type StepStatus, stepVerb } from '../../src/protocol/steps'
import { fileTarget, Link } from '../controls/link'
import { DiffCounts } from '../views/diff'
import { LiveView, StepView } from '../views/step-view'
import { isUnfinished } from './group'
import { Line } from './line'

const ACTION_ICONS: Record<StepLabel['action'], string> = {
  read: 'file',
  search: 'search',
  fetch: 'globe',
  edit: 'edit',
  write: 'new-file',
  run: 'terminal',
  stop: 'debug-stop',
  delegate: 'type-hierarchy-sub',
  message: 'comment',
  merge: 'git-merge',
  ask: 'question',
  propose: 'note',
  update: 'checklist',
  remember: 'bookmark',
  forget: 'trash',
  recall: 'search',
  use: 'tools',
}

const STATUS_ICONS: Partial<Record<StepStatus, string>> = {
  drafting: 'loading',
  running: 'loading',
  failed: 'error',
  error: 'error',
  denied: 'circle-slash',
  cancelled: 'circle-slash',
}

interface Props {
  step: StepItem
  /** A sub-agent's transcript, which takes the place of the step's view. */
  children?: ComponentChildren
}

export function Step({ step, children }: Props): VNode {
  const { key, label, status, view, live } = step
  return (
    <Line
      id={key}
      icon={STATUS_ICONS[status] ?? ACTION_ICONS[label.action]}
      failed={status === 'failed' || status === 'error'}
      summary={<Summary step={step} />}
      openByDefault={isUnfinished(step)}
    >
      {children || (view && <StepView view={view} />) || (live?.trim() && <LiveView text={live} />)}
    </Line>
  )
}

function Summary({ step: { label, status, facts, view } }: { step: StepItem }): VNode {
  const { subject, location } = label
  return (
    <>
      <span>{stepVerb(label, status)}</span>{' '}
      <span class={location ? 'line-subject line-path ellipsis' : 'line-subject ellipsis'} title={subject}>
        <bdi>{location ? <Link target={fileTarget(location)}>{subject}</Link> : subject}</bdi>
      </span>{' '}
      {view?.type === 'diff' && status === 'ok' && <DiffCounts added={view.added} removed={view.removed} />}{' '}
      {facts.length > 0 && <span class="ellipsis">· {facts.join(' · ')}</span>}
    </>
  )
}
