import type { VNode } from 'preact'
import { useMemo, useRef } from 'preact/hooks'
import { NO_BLOCKS, parseBlocks } from './blocks'
import { toElements } from './elements'
import './markdown.css'

export function Markdown({ text, streaming = false }: { text: string; streaming?: boolean }): VNode {
  const blocks = useRef(NO_BLOCKS)
  // A finished text is parsed whole, since a link may be defined after its use.
  blocks.current = useMemo(() => parseBlocks(text, streaming ? blocks.current : NO_BLOCKS), [text, streaming])
  return (
    <div class="markdown">
      {blocks.current.html.map((html, index) => (
        <Block key={index} html={html} />
      ))}
    </div>
  )
}

/** Preact skips an element that it has seen before, so an unchanged block costs nothing. */
function Block({ html }: { html: string }): VNode {
  return useMemo(() => <>{toElements(html)}</>, [html])
}
