/** Reads a project's instructions for agents. */
import { join } from 'node:path'
import { readText } from './files'
import { shortPath } from './paths'
import type { Policy } from './permissions'
import { head, withLineFeeds } from './text'
import type { Workspace } from './workspace'

/** The first that exists counts. */
const NAMES = ['AGENTS.md', 'agents.md', 'Agents.md', 'AGENTS.MD', 'CLAUDE.md', 'claude.md', 'Claude.md']
const MAX_BYTES = 32_000

export async function rulesIn(
  workspace: Workspace,
  policy: Policy,
  folder: string,
): Promise<{ name: string; text: string } | undefined> {
  const paths = NAMES.map((name) => join(folder, name))
  const stats = await Promise.all(paths.map((path) => workspace.stat(path)))
  const path = paths.find((_, index) => stats[index]?.kind === 'file')
  // A link could otherwise bring a secret file into the prompt.
  if (!path || (await policy({ reads: [path] })).kind !== 'allow') return undefined
  const whole = withLineFeeds((await readText(workspace, path).catch(() => undefined))?.text ?? '').trim()
  if (!whole) return undefined
  const [name, text] = [shortPath(workspace.roots, path), head(whole, MAX_BYTES)]
  return { name, text: text === whole ? text : `${text}\n[Cut here. Read ${name} for the rest.]` }
}

/** Those of the open folders themselves, as a section of a system prompt. */
export async function projectRules(workspace: Workspace, policy: Policy): Promise<string> {
  const found = await Promise.all(workspace.roots.map((root) => rulesIn(workspace, policy, root)))
  return found
    .flatMap((rules) => (rules ? `The project's instructions, from ${rules.name}:\n\n${rules.text}` : []))
    .join('\n\n')
}
