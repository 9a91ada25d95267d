import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { Meter } from '../../src/protocol/chat'
import { costText, meterFigures, percent } from '../../src/protocol/meter'
import { compactNumber } from '../format'
import './meter.css'

const NEARLY_FULL = 0.85

/** How full the context is and what the chat has cost. It opens to the figures behind both. */
export function ContextMeter({ meter }: { meter: Meter }): VNode {
  const [open, setOpen] = useState(false)
  const { context, contextWindow, input, unpriced } = meter
  const full = contextWindow ? context / contextWindow : undefined
  const size = sizeText(meter, full)
  const price = unpriced && meter.cost === 0 ? 'cost unknown' : costText(meter)
  const summary = input > 0 ? `${size} · ${price}` : size

  return (
    <>
      <button
        type="button"
        class="text-button meter"
        aria-label={`Context and cost: ${summary}`}
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        onBlur={() => setOpen(false)}
        onKeyDown={({ key }) => key === 'Escape' && setOpen(false)}
      >
        {full !== undefined && <Ring fraction={full} />}
        <span class="ellipsis">{summary}</span>
      </button>
      <div aria-live="polite">{open && <Breakdown meter={meter} />}</div>
    </>
  )
}

function sizeText({ context, estimated, input, output }: Meter, full?: number): string {
  // A workflow's agents spend tokens while the chat's own context is still empty.
  if (context === 0 && input > 0) return `${compactNumber(input + output)} used`
  return `${estimated ? '~' : ''}${full === undefined ? `${compactNumber(context)} tokens` : percent(full)}`
}

function Ring({ fraction }: { fraction: number }): VNode {
  return (
    <svg class={fraction < NEARLY_FULL ? 'meter-ring' : 'meter-ring meter-full'} viewBox="0 0 16 16" aria-hidden="true">
      <circle cx="8" cy="8" r="6" opacity="0.3" />
      <circle cx="8" cy="8" r="6" pathLength="1" stroke-dasharray={`${fraction} 1`} />
    </svg>
  )
}

function Breakdown({ meter }: { meter: Meter }): VNode {
  return (
    <dl class="popup meter-breakdown">
      {meterFigures(meter).map(({ name, value, isPart }) => (
        <div key={name} class={isPart ? 'meter-part' : undefined}>
          <dt class="quiet">{name}</dt> <dd>{value}</dd>
        </div>
      ))}
    </dl>
  )
}
