import type { VNode } from 'preact'
import { Markdown } from '../markdown/markdown'
import { Line } from './line'

export function Reasoning({ id, text, streaming }: { id: string; text: string; streaming: boolean }): VNode {
  return (
    <Line id={id} icon="lightbulb" summary="Reasoning">
      <div class="nested quiet">
        <Markdown text={text} streaming={streaming} />
      </div>
    </Line>
  )
}
