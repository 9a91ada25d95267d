/** The working folder, with as much of its own configuration as the user approves. */
import { approveServers, describeEntry, findServers } from '../features/mcp'
import { approveProjectSettings, type Config } from '../node/config'
import { revealHidden } from '../protocol/hidden'
import { loadEnvironment, type Unapproved } from '../wiring/env-files'
import { Local } from '../wiring/local'
import { notInForce } from '../wiring/trouble'
import { type Flags, flagLayers } from './options'
import { printAside, printOut } from './print'

interface User {
  warn(line: string): void
  /** Absent when nobody can be asked. */
  approves?(unapproved: Unapproved): Promise<boolean>
}

export async function openProject(flags: Flags, user: User = { warn: printAside }): Promise<Local> {
  async function review(unapproved: Unapproved): Promise<boolean> {
    const isApproved = (await user.approves?.(unapproved)) ?? false
    if (isApproved) await unapproved.approve()
    else user.warn(notInForce(unapproved))
    return isApproved
  }

  const root = process.cwd()
  const { warnings, ...environment } = await loadEnvironment(process.env, root, review)
  const given = { key: flags['api-key'], model: flags.model }
  const local = await Local.open({ ...environment, root, given, assets: __dirname, overrides: await flagLayers(flags) })
  const { config, models } = local
  for (const warning of [...warnings, ...config.warnings]) user.warn(warning)
  const refusal = given.key && models.whyNoOwnKey(models.provider.baseUrl)
  if (refusal) user.warn(`--api-key is not used: ${refusal}`)
  // With nobody to ask, a server's state is told when a chat needs it.
  const waiting = [...settingsOf(config), ...(user.approves ? await serversOf(config, user) : [])]
  for (const each of waiting) if (await review(each)) await local.reload()
  return local
}

export async function trustCommand(flags: Flags): Promise<number> {
  const approved: Unapproved[] = []
  await openProject(flags, { warn: printAside, approves: async (each) => approved.push(each) > 0 })
  if (approved.length === 0) printOut('Nothing in this project is waiting for approval.\n')
  for (const { source, detail } of approved) printOut(revealHidden(`Approved ${source}:\n${detail}\n`))
  return 0
}

const settingsOf = (config: Config): Unapproved[] =>
  config.unapproved.map((layer) => ({
    source: layer.source,
    detail: JSON.stringify(layer.settings, null, 2),
    approve: () => approveProjectSettings({ ...config, unapproved: [layer] }),
  }))

async function serversOf(config: Config, { warn }: User): Promise<Unapproved[]> {
  const { definitions, problems } = await findServers(config, [config.root])
  for (const problem of [...problems, ...definitions.flatMap(({ problem }) => problem ?? [])]) warn(problem)
  return definitions
    .filter(({ needsApproval }) => needsApproval)
    .map((server) => ({
      source: `the MCP server ${server.name} of ${server.source}`,
      detail: describeEntry(server),
      approve: () => approveServers(config, [server]),
    }))
}
