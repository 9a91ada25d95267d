/** The one policy, over the effects that tools declare. docs/permissions.md describes it. */
import type { Policy } from '../permissions'
import { judgeCommand } from './commands'
import { type Context, judgeFile } from './files'
import type { PolicyHost } from './host'
import { judgeMcp } from './mcp'
import { judgeMemory } from './memory'
import { findPlaces, type Places } from './places'
import { judgeHarness, judgeSkill } from './skills'
import { ask, deny, strictest } from './verdicts'
import { judgeWeb } from './web'

export function createPolicy(host: PolicyHost): Policy {
  let places: Promise<Places> | undefined
  return async ({ reads = [], writes = [], reveals = [], command, skill, harness, mcp, memory, web }) => {
    const lock = host.lock()
    const runs = command ?? mcp
    if (lock && (harness || writes.length > 0 || (runs && !(lock.readers && runs.readOnly)))) return deny(lock.reason)

    // Memory is no part of the project, so a mode that only reads may add to it. A workspace that is not trusted may not.
    if (lock && memory && !lock.readers) return deny(lock.reason)

    places ??= findPlaces(host)
    const { workspace, probe } = host
    const context: Context = {
      workspace,
      probe,
      permissions: host.config().permissions,
      places: { ...(await places), readable: await Promise.all((host.readable?.() ?? []).map(workspace.realPath)) },
      byCommand: false,
    }
    return strictest(
      await Promise.all([
        ...writes.map((path) => judgeFile(context, 'write', path)),
        ...reads.map((path) => judgeFile(context, 'read', path)),
        ...reveals.map((path) => judgeFile(context, 'mention', path)),
        ...(harness ? [ask(harness.warning), judgeHarness(context.permissions, harness.name)] : []),
        ...(memory ? [judgeMemory(context.permissions, memory)] : []),
        ...(skill ? [judgeSkill(context.permissions, skill)] : []),
        ...(mcp ? [judgeMcp(context.permissions, mcp.name)] : []),
        ...(web ? [judgeWeb(context.permissions, web, Boolean(lock && !lock.readers))] : []),
        ...(command ? [judgeCommand({ ...context, byCommand: true }, command)] : []),
      ]),
    )
  }
}
