import type { ComponentChildren, VNode } from 'preact'
import { useContext, useId, useState } from 'preact/hooks'
import { Icon } from '../controls/icon'
import { TranscriptContext } from './context'
import './line.css'

interface Props {
  /** Remembers whether the line is open. */
  id: string
  icon: string
  failed?: boolean
  summary: ComponentChildren
  /** Applies until the user opens or closes the line. */
  openByDefault?: boolean
  /** What the line opens to, if anything. */
  children?: ComponentChildren
}

/** One quiet line of the transcript, which may open to more. */
export function Line({ id, icon, failed, summary, openByDefault = false, children }: Props): VNode {
  const { toggled, prefix, holdStill } = useContext(TranscriptContext)
  const [chosen, setChosen] = useState(toggled.get(prefix + id))
  const summaryId = useId()
  const opens = Boolean(children)
  const open = opens && (chosen ?? openByDefault)

  const toggle = (): void => {
    holdStill()
    toggled.set(prefix + id, !open)
    setChosen(!open)
  }

  return (
    <>
      {/* biome-ignore lint/a11y: the summary may hold a link, so the button is beside it, and its clicks bubble here */}
      <div class={failed ? 'line line-failed' : 'line'} onClick={opens ? toggle : undefined}>
        <Icon name={icon} />
        <span class="line-summary" id={summaryId}>
          {summary}
        </span>
        {opens && (
          <button type="button" class="line-toggle" aria-labelledby={summaryId} aria-expanded={open}>
            <Icon name={open ? 'chevron-down' : 'chevron-right'} />
          </button>
        )}
      </div>
      {open && <div class="line-details">{children}</div>}
    </>
  )
}
