import type { VNode } from 'preact'
import { useContext, useMemo } from 'preact/hooks'
import type { Item, StepItem } from '../../src/protocol/chat'
import { Boundary } from '../controls/boundary'
import { Callout } from '../controls/callout'
import { Markdown } from '../markdown/markdown'
import { ChecksBadge } from './checks-badge'
import { TranscriptContext } from './context'
import { groupRows, type Row } from './group'
import { Lookups } from './lookups'
import { Notice, type Offer } from './notice'
import { PAGE_ROWS, Page } from './page'
import { Reasoning } from './reasoning'
import { Step } from './step'
import { UserMessage } from './user-message'

export function Rows({ items, offer }: { items: Item[]; offer?: Offer }): VNode {
  const rows = useMemo(() => groupRows(items), [items])
  const pages = Math.ceil(rows.length / PAGE_ROWS)
  const renderPage = (page: number): VNode[] =>
    rows
      .slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS)
      .map((row) => <RowView key={row.key} row={row} offer={offer?.key === row.key ? offer : undefined} />)

  return (
    <>
      {Array.from({ length: pages }, (_, page) => (
        <Page key={page} nearEnd={page >= pages - 2} render={() => renderPage(page)} />
      ))}
    </>
  )
}

/** Items are compared by identity, so streaming renders only the row that grew. */
function RowView({ row, offer }: { row: Row; offer?: Offer }): VNode {
  return useMemo(
    () => (
      <div class={`row row-${row.type === 'lookups' ? 'step' : row.type}`}>
        <Boundary fallback={Unreadable}>
          <RowContents row={row} offer={offer} />
        </Boundary>
      </div>
    ),
    [row, offer],
  )
}

function RowContents({ row, offer }: { row: Row; offer?: Offer }): VNode {
  switch (row.type) {
    case 'user':
      return <UserMessage id={row.id} text={row.text} attachments={row.attachments} />
    case 'text':
      return <Markdown text={row.text} streaming={row.streaming} />
    case 'reasoning':
      return <Reasoning id={row.key} text={row.text} streaming={row.streaming} />
    case 'notice':
      return <Notice level={row.level} text={row.text} offer={offer} />
    case 'checks':
      return <ChecksBadge state={row.state} command={row.command} />
    case 'lookups':
      return <Lookups id={row.key} steps={row.steps} />
    case 'step':
      return <Step step={row}>{row.child && <SubAgent step={row} />}</Step>
  }
}

function SubAgent({ step }: { step: StepItem }): VNode {
  const outer = useContext(TranscriptContext)
  const scope = useMemo(() => ({ ...outer, prefix: `${outer.prefix}${step.key}/` }), [outer, step.key])
  return (
    <div class="nested">
      <TranscriptContext.Provider value={scope}>
        <Rows items={step.child?.items ?? []} />
      </TranscriptContext.Provider>
    </div>
  )
}

const Unreadable = (): VNode => <Callout level="warning" text="This part of the chat could not be shown." />
