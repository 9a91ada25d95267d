import type { VNode } from 'preact'
import { useMemo, useRef } from 'preact/hooks'
import { NO_BLOCKS, parseBlocks } from './blocks'
import { toElements } from './elements'
import './markdown.css'

export function Markdown({ text, streaming = false }: { text: string; streaming?: boolean }): VNode {
  const blocks = useRef(NO_BLOCKS)
  // A finished text is parsed whole, since a link may be defined after its use.
  blocks.current = useMemo(() => parseBlocks(text, streaming ? blocks.current : NO_BLOCKS), [text, streaming])
  // Preact skips an element that it has seen before, so a block that has not changed costs nothing.
  const shown = useRef<VNode<{ html: string }>[]>([])
  shown.current = blocks.current.html.map((html, index) => {
    const before = shown.current[index]
    return before?.props.html === html ? before : <Block key={index} html={html} />
  })
  return <div class="markdown">{shown.current}</div>
}

const Block = ({ html }: { html: string }): VNode => <>{toElements(html)}</>
