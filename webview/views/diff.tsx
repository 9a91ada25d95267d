import type { VNode } from 'preact'
import { revealHidden } from '../format'
import './diff.css'

interface Line {
  kind: 'added' | 'removed' | 'context' | 'note' | 'gap'
  /** In the old file for a removed line, otherwise in the new one. */
  number?: number
  text: string
}

const HUNK_HEADER = /^@@ -(\d+)(?:,\d+)? \+(\d+)/
const SIGNS: Partial<Record<Line['kind'], string>> = { added: '+', removed: '−' }

function parse(patch: string): Line[] {
  const lines: Line[] = []
  let before = 0
  let after = 0
  for (const line of patch.split(/\r?\n/)) {
    const header = HUNK_HEADER.exec(line)
    const text = revealHidden(line.slice(1).replace(/\r$/, ''))
    if (header) {
      before = Number(header[1])
      after = Number(header[2])
      if (lines.length > 0) lines.push({ kind: 'gap', text: '' })
    } else if (line.startsWith('+')) lines.push({ kind: 'added', number: after++, text })
    else if (line.startsWith('-')) lines.push({ kind: 'removed', number: before++, text })
    else if (line.startsWith('\\')) lines.push({ kind: 'note', text: text.trim() })
    else if (line) {
      before++
      lines.push({ kind: 'context', number: after++, text })
    }
  }
  return lines
}

export function Diff({ patch }: { patch: string }): VNode {
  return (
    <div class="diff">
      {parse(patch).map(({ kind, number, text }, index) => (
        <div key={index} class={`diff-line diff-${kind}`}>
          <span class="diff-number">{number}</span>
          <span class="diff-sign">{SIGNS[kind]}</span>
          <span class="diff-text">{text}</span>
        </div>
      ))}
    </div>
  )
}

export function DiffCounts({ added, removed }: { added: number; removed: number }): VNode {
  return (
    <>
      <span class="count-added">+{added}</span> <span class="count-removed">−{removed}</span>
    </>
  )
}
