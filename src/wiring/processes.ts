/** The programs that Tiller starts, none of which ever sees its keys. */

import type { Settings } from '../core/settings'
import { parseCommand } from '../core/shell'
import type { Shell } from '../core/workspace'
import { Hub, type HubHost } from '../features/mcp'
import { keyVariablesOf } from '../models/endpoint'
import type { Config } from '../node/config'
import { runSetUp } from '../node/set-up'
import { createShell } from '../node/shell'
import type { Worktree } from '../node/worktrees'
import { authorityOf } from './authority'
import type { SessionOptions } from './options'

export function withoutKeys(env: NodeJS.ProcessEnv, settings: Settings = {}): NodeJS.ProcessEnv {
  const hidden = keyVariablesOf(settings).map((name) => name.toUpperCase())
  return Object.fromEntries(Object.entries(env).filter(([name]) => !hidden.includes(name.toUpperCase())))
}

export function openShell({ settings }: Config, env: NodeJS.ProcessEnv): Shell {
  return createShell({ program: settings.shell, encoding: settings.shellEncoding, env: withoutKeys(env, settings) })
}

/** The MCP servers of a window or a command line. */
export const openHub = (host: Omit<HubHost, 'env'> & { env: NodeJS.ProcessEnv }): Hub =>
  new Hub({ ...host, env: () => withoutKeys(host.env, host.config()?.settings) })

export async function worktreeOf(
  { workspace, config, env }: SessionOptions,
  slug: string,
  from?: string,
): Promise<Worktree> {
  const worktrees = await import('../node/worktrees')
  return new worktrees.Worktree(from ?? workspace.roots[0], config().home, slug, withoutKeys(env, config().settings))
}

/** The command is the user's own, so it asks nothing. What a rule denies stays denied. */
export async function setUp(options: SessionOptions, root: string, signal: AbortSignal): Promise<void> {
  const { workspace, config, env } = options
  const command = config().settings.worktreeSetup
  if (!command) return
  const policy = authorityOf(options, () => []).policyOf(() => [])
  const verdict = await policy({ command: await parseCommand(command, root, workspace.shell.syntax) })
  if (verdict.kind === 'deny') throw new Error(`The worktreeSetup command is blocked. ${verdict.reason}`)
  await runSetUp(openShell(config(), { ...env, TILLER_PROJECT: workspace.roots[0] }), command, root, signal)
}
