/** Turns `@file`, `@folder/`, `@problems` and `@changes` in a message into attachments. */
import { measureSpace } from '../../core/context/space'
import type { Feature } from '../../core/feature'
import { locate, resolvePath, shortPath } from '../../core/paths'
import { authorize } from '../../core/permissions'
import { parseCommand } from '../../core/shell'
import { messageOf } from '../../core/text'
import type { Turn } from '../../core/thread'
import { resultBudget } from '../../core/tokens'
import type { Result, Tool } from '../../core/tool'
import { gitChanges } from '../../node/git-changes'
import type { Attachment } from '../../protocol/entries'
import { glob } from '../../tools/glob'
import { readFile } from '../../tools/read-file'

const MENTION = /(?<=^|[\s(])@(?:"([^"\n]+)"|([^\s"`]+))/g
const MAX_PROBLEMS = 100

export const mentionsFeature: Feature = {
  async attach({ text }, turn): Promise<Attachment[]> {
    const prose = text.replace(/```.*?```/gs, '')
    const names = new Set(
      [...prose.matchAll(MENTION)].map(([, quoted, bare = '']) => quoted ?? bare.replace(/[.,;:!?)]+$/, '')),
    )
    const attachments: Attachment[] = []
    for (const name of names) {
      try {
        attachments.push(...(await expand(name, turn)))
      } catch (error) {
        turn.signal.throwIfAborted()
        turn.emit({ type: 'notice', level: 'warning', text: `@${name} was not attached. ${messageOf(error)}` })
      }
    }
    return attachments
  },
}

/** A name that is no file, such as an npm scope, stays plain text. */
async function expand(name: string, turn: Turn): Promise<Attachment[]> {
  if (name === 'problems') return [{ label: 'Problems', text: await problems(turn) }]
  if (name === 'changes') return [{ label: 'Git changes', text: await changes(turn) }]

  const { roots } = turn.workspace
  const [, given = '', first, last = first] = /^(.*?)(?::(\d+)(?:-(\d+))?)?$/.exec(name) ?? []
  const path = resolvePath(roots, given)
  const stat = given ? await turn.workspace.stat(path).catch(() => undefined) : undefined
  if (!stat) return []
  const range = first ? { offset: Number(first), limit: Number(last) - Number(first) + 1 } : {}
  const { text, images, memo } =
    stat.kind === 'folder'
      ? await use(glob, { pattern: '*', path }, turn)
      : await use(readFile, { file_path: path, ...range }, turn)
  const label = shortPath(roots, path) + name.slice(given.length)
  return [{ label, location: locate(roots, path, range.offset), text, image: images?.[0], memo }]
}

/** A mention reads through the same tool and policy as the model would. */
async function use<Args>(tool: Tool<Args>, args: Args, turn: Turn): Promise<Result> {
  const budget = resultBudget((await measureSpace(turn)).room, 1)
  const prepared = await tool.prepare(args, { ...turn, callId: '', budget })
  await authorize(turn, tool.label(args, turn.workspace.roots), prepared)
  return prepared.run()
}

const mayShow = async ({ policy }: Turn, path: string): Promise<boolean> =>
  (await policy({ reads: [path] })).kind === 'allow'

async function problems(turn: Turn): Promise<string> {
  const { editor, roots } = turn.workspace
  if (!editor) throw new Error('Problems come from an editor, and there is none here.')
  const all = editor.diagnostics().sort((a, b) => a.severity.localeCompare(b.severity))
  const lines: string[] = []
  for (const { path, line, severity, text } of all.slice(0, MAX_PROBLEMS)) {
    if (await mayShow(turn, path)) lines.push(`${shortPath(roots, path)}:${line}: ${severity}: ${text}`)
  }
  if (all.length > lines.length) lines.push(`[${all.length - lines.length} more]`)
  return lines.join('\n') || 'None.'
}

async function changes(turn: Turn): Promise<string> {
  const { roots } = turn.workspace
  const verdict = await turn.policy({ command: await parseCommand('git status', roots[0], 'posix') })
  if (verdict.kind === 'deny') throw new Error(verdict.reason)
  const options = { mayShow: (path: string) => mayShow(turn, path), signal: turn.signal }
  const results = await Promise.allSettled(roots.map((root) => gitChanges(root, options)))
  if (results.every(({ status }) => status === 'rejected')) throw new Error('This is not a git repository.')
  const sections = results.flatMap((result, index) => {
    if (result.status === 'rejected' || !result.value) return []
    return roots.length > 1 ? `In ${roots[index]}:\n${result.value}` : result.value
  })
  return sections.join('\n') || 'None.'
}
