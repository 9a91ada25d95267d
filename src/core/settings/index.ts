/** Every setting. The VS Code settings, the JSON Schema and docs/settings.md are generated from this. */
import * as z from 'zod/mini'
import { MODEL_SETTINGS } from './models'
import { count, setting, url } from './setting'
import { SHARING_SETTINGS } from './sharing'
import { SIGN_IN_SETTINGS } from './sign-in'

export { DEFAULT_TIMEOUT_MS } from './models'
export { setting } from './setting'

const Action = z.enum(['allow', 'ask', 'deny'])
const rules = (description: string): z.ZodMiniOptional<z.ZodMiniType<Action | Record<string, Action>>> =>
  setting(
    z.union([Action, z.record(z.string(), Action)], 'expected allow, ask or deny, or a map from patterns to those'),
    description,
  )

const Permission = z.object({
  bash: rules('Commands, such as `npm test *`. Each part of a command line is matched by itself.'),
  edit: rules('Files to change, as globs such as `docs/**`.'),
  read: rules('Files to read, as globs such as `private/**`.'),
  skill: rules('Skills, by name.'),
  mcp: rules('MCP tools, as `SERVER__TOOL`.'),
  web: rules('Hosts to fetch from, such as `*.python.org` or `localhost:3000`.'),
})

/** Checked when the server is loaded, so that a wrong entry costs only itself. */
export const UncheckedServer = z.unknown()

const Mcp = z.object({
  servers: setting(z.record(z.string(), UncheckedServer), 'By name. Each has a `command` or a `url`.'),
  exposure: setting(
    z.enum(['dispatch', 'native']),
    'How the tools that a search finds are called: through `mcp_call`, or as tools of their own, at the price of a cache miss.',
    'dispatch',
  ),
})

export type Action = z.infer<typeof Action>

export interface Rule {
  kind: keyof z.infer<typeof Permission>
  pattern: string
  action: Action
  /** Who fixed it, if it is the organisation's. */
  fixedBy?: string
}

export const DEFAULT_MEMORY_TOKENS = 1500
export const DEFAULT_MAX_CHILDREN = 8
export const DEFAULT_WORKFLOW_TOKENS = 3_000_000
export const DEFAULT_WORKFLOW_DOLLARS = 10
export const DEFAULT_GOAL_ROUNDS = 12

export const Settings = z.object({
  ...MODEL_SETTINGS,
  ...SIGN_IN_SETTINGS,
  permissionLevel: setting(
    z.enum(['askBeforeEdits', 'standard', 'allowAll']),
    'What is done unasked: reading only; also edits in the workspace; or also commands, as with `--yes`.',
    'standard',
  ),
  permission: setting(
    Permission,
    'Rules for `bash`, `edit`, `read`, `skill`, `mcp` and `web`: each is `allow`, `ask` or `deny`, or a map from patterns to those, where the last match wins.',
  ),
  mcp: setting(Mcp, 'MCP `servers` by name, and the `exposure` of their tools: `dispatch` or `native`.'),
  webSearch: setting(
    z.enum(['searxng', 'brave', 'tavily', 'exa']),
    'What searches the web. SearXNG needs `searxngUrl`. The others need `BRAVE_API_KEY`, `TAVILY_API_KEY` or `EXA_API_KEY` in the environment.',
  ),
  searxngUrl: setting(
    url,
    'Your SearXNG, such as `http://localhost:8888`. It is used unless `webSearch` names another.',
  ),
  memoryTokens: setting(
    z.int().check(z.nonnegative()),
    'How much of the memory a chat starts with. The rest is found by searching.',
    DEFAULT_MEMORY_TOKENS,
  ),
  dreamEveryDays: setting(count, 'Run `/dream` in the background this often, in VS Code. By default, never.'),
  distillEveryDays: setting(count, 'Run `/distill` in the background this often, in VS Code. By default, never.'),
  goalRounds: setting(count, 'How often a `/goal` that is not met sends the model back to work.', DEFAULT_GOAL_ROUNDS),
  experimental: setting(
    z.object({
      orchestrator: setting(
        z.boolean(),
        'Adds the Orchestrator mode, which runs many tasks at once, each in a git worktree.',
        false,
      ),
    }),
    'Features that are off by default: `orchestrator`.',
  ),
  maxChildren: setting(
    count,
    'How many agents of an orchestrator or a workflow work at once. The rest queue.',
    DEFAULT_MAX_CHILDREN,
  ),
  worktreeSetup: setting(
    z.string(),
    'A command that prepares each new worktree, such as `npm ci`. `TILLER_PROJECT` names your own folder.',
  ),
  workflowTokens: setting(
    count,
    'A workflow stops once it has spent this many tokens. Cached ones count a tenth.',
    DEFAULT_WORKFLOW_TOKENS,
  ),
  workflowDollars: setting(
    z.number().check(z.positive()),
    'It also stops at this cost, where the price is known.',
    DEFAULT_WORKFLOW_DOLLARS,
  ),
  shell: setting(
    z.string(),
    'The program that runs the commands of a new chat: bash, zsh, sh, pwsh or powershell. By default bash, or PowerShell on Windows without Git Bash.',
  ),
  shellEncoding: setting(
    z.string(),
    "The encoding that commands write in, such as gbk or shift_jis. By default the locale's, or else UTF-8.",
  ),
  ...SHARING_SETTINGS,
})

export type Settings = z.infer<typeof Settings>

/** In the order written. A bare action is a rule for everything. */
export function rulesOf({ permission = {} }: Settings): Rule[] {
  return z.keyof(Permission).options.flatMap((kind) => {
    const given = permission[kind] ?? {}
    return Object.entries(typeof given === 'string' ? { '*': given } : given).map(([pattern, action]) => ({
      kind,
      pattern,
      action,
    }))
  })
}
