/** Tells a command from a condition in words. */
import { Refusal } from '../../core/feature'
import { parseCommand } from '../../core/shell'
import { plural } from '../../core/text'
import type { Turn } from '../../core/thread'
import type { Goal } from '../../protocol/entries'

export type Condition = Pick<Goal, 'condition' | 'isCommand'>

const MAX_LENGTH = 2000

const MARKED = /^(?:`([^`]*)`|```(?:\w*\r?\n)?((?:(?!```).)*)```|!(.*)|\$\s(.*))$/s
const RUNNER =
  /^(?:(?:npm|pnpm|yarn|bun) run [\w:-]+|(?:npm|pnpm|yarn|bun|deno|cargo|go|dotnet|mvn|gradle|make) (?:test|check|build|lint|vet|clippy|verify)|pytest|tsc)(?= |$)/
const FLAG_OR_PATH = /^(?:-[\w=.:/-]*|[\w.-]*[/\\][\w./\\-]*)$/

/** A command runs without asking, so an unmarked one must be beyond doubt: "npm test" is, "make test names short" is not. */
function isPlainCheck(text: string): boolean {
  const rest = text.replace(RUNNER, '')
  return rest !== text && rest.split(' ').every((word) => !word || FLAG_OR_PATH.test(word))
}

export function parseCondition(text: string): Condition {
  if (text.length > MAX_LENGTH)
    throw new Refusal(
      `A goal can have at most ${plural(MAX_LENGTH, 'character')}. Send the details as a message first.`,
    )
  const marked = MARKED.exec(text)?.slice(1).join('').trim()
  if (marked === '') throw new Refusal('The command is empty. Write it as in /goal `npm test`.')
  return { condition: marked ?? text, isCommand: marked !== undefined || isPlainCheck(text) }
}

/** Nothing is spent on a goal that could never be checked. */
export async function requireAllowed({ workspace, policy }: Turn, { condition, isCommand }: Condition): Promise<void> {
  if (!isCommand) return
  const verdict = await policy({ command: await parseCommand(condition, workspace.roots[0], workspace.shell.syntax) })
  if (verdict.kind === 'deny') throw new Refusal(`The goal's command may not run. ${verdict.reason}`)
}
