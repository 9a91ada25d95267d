/** What the user has approved for one project. It lives in Tiller's home, out of the project's reach. */

import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { parse } from 'jsonc-parser'
import * as z from 'zod/mini'
import { withoutBom } from '../core/encoding'
import { projectFolder } from './session-store'
import { ConfigError } from './settings-file'
import { writeWhole } from './write-whole'

const VERSION = 1

const Approvals = z.object({
  version: z.literal(VERSION),
  /** Hashes of the project's own settings, as they were when approved. */
  settings: z._default(z.array(z.string()), []),
  /** What "Always allow" has allowed. */
  grants: z._default(
    z.array(z.object({ kind: z.enum(['bash', 'edit', 'read', 'skill', 'mcp', 'web']), pattern: z.string() })),
    [],
  ),
  /** Hashes of the project's MCP servers, as they were when approved. */
  servers: z.optional(z.array(z.string())),
  /** The names of the MCP servers that the user has turned off here. */
  disabledServers: z.optional(z.array(z.string())),
})

export type Approvals = z.infer<typeof Approvals>

export const approvalsPath = (home: string, root: string): string => join(projectFolder(home, root), 'approvals.jsonc')

export function readApprovals(path: string): Approvals {
  if (!existsSync(path)) return Approvals.parse({ version: VERSION })
  const parsed = Approvals.safeParse(parse(withoutBom(readFileSync(path, 'utf8'))))
  if (parsed.success) return parsed.data
  throw new ConfigError(path, 'this is damaged, or from a newer version of Tiller. Correct or delete it.')
}

export async function updateApprovals(path: string, change: (approvals: Approvals) => void): Promise<void> {
  const approvals = readApprovals(path)
  change(approvals)
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  writeWhole(path, `${JSON.stringify(approvals, null, 2)}\n`)
}
