#!/usr/bin/env node
import { version } from '../../package.json'
import { messageOf } from '../core/text'
import { approveServers, describeEntry, findServers } from '../features/mcp'
import { approveProjectSettings, type Config, loadConfig } from '../node/config'
import { ConfigError } from '../node/settings-file'
import { mcpCommand } from './mcp'
import { runDemo, runPrompt } from './one-turn'
import { flagLayers, parseCommandLine, USAGE, UsageError } from './options'
import { printAside, printOut } from './print'
import { sessionsCommand } from './sessions'
import { undoOrRedo } from './undo'
import { workflowCommand } from './workflow'

async function main(args: string[]): Promise<number> {
  if (args[0] === 'share-server') return (await import('./share')).shareServerCommand(args.slice(1))
  const { values: flags, positionals } = parseCommandLine(args)
  if (flags.help || flags.version) {
    printOut(flags.help ? USAGE : `${version}\n`)
    return 0
  }
  if (flags.demo) return runDemo(flags)

  if (positionals.join(' ') === 'acp') {
    const given = { key: flags['api-key'], model: flags.model }
    const options = { env: process.env, assets: __dirname, overrides: await flagLayers(flags), given, mode: flags.mode }
    return (await import('../acp')).serveAcp(options).then(() => 0)
  }

  const config = await loadConfig({ env: process.env, root: process.cwd(), overrides: await flagLayers(flags) })
  for (const warning of config.warnings) printAside(warning)
  const command = positionals.join(' ')
  if (command === 'trust') return trust(config)
  for (const { source } of config.unapproved)
    printAside(`${source} is not in force until you approve it: run "tiller trust".`)
  const [verb, id, ...extra] = positionals
  if (verb === 'sessions') return sessionsCommand(positionals.slice(1).join(' '), config, flags)
  if (verb === 'workflow') return workflowCommand(positionals.slice(1), config, flags)
  if (verb === 'login' || verb === 'logout')
    return (await import('./login')).loginCommand(verb, positionals.slice(1), config, flags)
  if (verb === 'export') return (await import('./share')).exportCommand(positionals.slice(1), config, flags)
  if (verb === 'mcp') return mcpCommand(positionals.slice(1), config, flags)
  if (verb === 'undo' || verb === 'redo') {
    if (!id || extra.length > 0) throw new UsageError(`Name one chat: tiller ${verb} SESSION_ID.`)
    return undoOrRedo(verb, id, config, flags)
  }
  if (command) throw new UsageError(`"${command}" is not a command. To send it as a prompt, quote it after -p.`)
  if (!flags.prompt?.trim()) throw new UsageError('Give a prompt with -p.')
  return runPrompt(flags.prompt, flags, config)
}

async function trust(config: Config): Promise<number> {
  const { definitions, problems } = await findServers(config, [config.root])
  for (const problem of [...problems, ...definitions.flatMap(({ problem }) => problem ?? [])]) printAside(problem)
  const servers = definitions.filter(({ needsApproval }) => needsApproval)
  if (config.unapproved.length + servers.length === 0) printOut('Nothing in this project is waiting for approval.\n')
  if (config.unapproved.length > 0) await approveProjectSettings(config)
  if (servers.length > 0) await approveServers(config, servers)
  for (const { source, settings } of config.unapproved)
    printOut(`Approved ${source}:\n${JSON.stringify(settings, null, 2)}\n`)
  for (const server of servers)
    printOut(`Approved the MCP server ${server.name} of ${server.source}:\n${describeEntry(server)}\n`)
  return 0
}

function report(error: unknown): number {
  printAside(`tiller: ${messageOf(error)}${error instanceof UsageError ? '\nSee tiller --help.' : ''}`)
  return error instanceof UsageError || error instanceof ConfigError ? 2 : 1
}

void main(process.argv.slice(2))
  .catch(report)
  .then((code) => {
    process.exitCode = code
  })
