import type { Redirection } from 'unbash'
import { accessOf } from './access'
import { type Arg, type Part, type Stream, unclear } from './parts'
import { expandValue, expandWord, type WordContext } from './words'

/** The parts that redirections add to a command, and what they leave on its standard input. */
export function redirect(
  redirections: readonly Redirection[],
  context: WordContext,
  input: Stream,
): { parts: Part[]; input: Stream } {
  const parts: Part[] = []
  for (const node of redirections) {
    if (node.descriptor?.type === 'FileDescriptorVariable') parts.push(unclear('A redirection sets a variable.'))
    const isStdin = node.descriptor === undefined
    if (node.type === 'HereDoc') {
      const body = node.body.parts ? expandValue(node.body, context) : { text: node.body.text }
      input = isStdin ? streamOf(body) : {}
    } else if (!node.target) parts.push(unclear('A redirection has no target.'))
    else if (node.type === 'HereString') {
      const body = expandValue(node.target, context)
      input = isStdin ? streamOf(body) : {}
    } else {
      for (const target of expandWord(node.target, context)) {
        const reads = node.operator.startsWith('<')
        if (reads) input = { downloaded: target.downloaded }
        if (node.operator.endsWith('&') && /^(\d+-?|-)$/.test(target.text)) continue
        const mode = reads && node.operator !== '<>' ? 'read' : 'redirect'
        const { files, problem } = accessOf([{ mode, arg: target }], context.cwd)
        if (problem || files.length > 0) parts.push({ text: '', kind: 'reads', ...problem, files })
      }
    }
  }
  return { parts, input }
}

const streamOf = ({ text, opaque, downloaded }: Arg): Stream => ({
  lines: () => (opaque ? undefined : text.replace(/\n$/, '').split('\n')),
  piped: true,
  downloaded,
})
