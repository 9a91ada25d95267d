/** Output for someone who is watching. Loaded on first use, since a pipe needs none of it. */
import type { Output } from '../events'
import { printAside } from '../print'
import { columns } from './layout'
import { renderMarkdown } from './markdown'
import { MarkdownStream } from './markdown-stream'

export function markdownOutput(): Output {
  let reply: MarkdownStream | undefined
  const print = (lines: string[]): void => void process.stdout.write(lines.map((line) => `${line}\n`).join(''))
  return {
    delta(text): void {
      reply ??= new MarkdownStream(columns() - 1)
      reply.add(text)
      print(reply.take())
    },
    reply(text): void {
      const rest = reply?.rest() ?? renderMarkdown(text)
      print(text.trim() ? [...rest, ''] : [])
      reply = undefined
    },
    discard(): void {
      reply = undefined
    },
    report: (text) => print(renderMarkdown(text).slice(1)),
    aside: printAside,
  }
}
