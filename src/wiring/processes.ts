/** The programs that Tiller starts, none of which ever sees its keys. */

import { parseCommand } from '../core/shell'
import type { Shell } from '../core/workspace'
import { Hub, type HubHost } from '../features/mcp'
import { KEY_VARIABLES } from '../models/endpoint'
import type { Config } from '../node/config'
import { runSetUp } from '../node/set-up'
import { createShell } from '../node/shell'
import { Worktree } from '../node/worktrees'
import { authorityOf } from './authority'
import type { SessionOptions } from './options'

export const withoutKeys = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !KEY_VARIABLES.includes(name.toUpperCase())))

export function openShell({ settings }: Config, env: NodeJS.ProcessEnv): Shell {
  return createShell({ program: settings.shell, env: withoutKeys(env) })
}

/** The MCP servers of a window or a command line. */
export const openHub = (host: HubHost): Hub => new Hub({ ...host, env: withoutKeys(host.env) })

export const worktreeOf = ({ workspace, config, env }: SessionOptions, slug: string, from?: string): Worktree =>
  new Worktree(from ?? workspace.roots[0], config().home, slug, withoutKeys(env))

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
