#!/usr/bin/env node
import { isatty } from 'node:tty'
import { version } from '../../package.json'
import { messageOf } from '../core/text'
import { ConfigError } from '../node/settings-file'
import type { Local } from '../wiring/local'
import { mcpCommand } from './mcp'
import { runDemo, runPrompt } from './one-turn'
import { type Flags, flagLayers, parseCommandLine, USAGE, UsageError } from './options'
import { promptOf } from './piped'
import { printAside, printOut } from './print'
import { openProject, trustCommand } from './project'
import { sessionsCommand } from './sessions'
import { undoCommand } from './undo'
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

  if (positionals.join(' ') === 'trust') return trustCommand(flags)
  const isChat = positionals.length === 0 && flags.prompt === undefined && !flags.json && isatty(0)
  if (isChat) return (await import('./repl')).runRepl(flags)

  const local = await openProject(flags)
  return run(positionals, local, flags).finally(() => local.close())
}

async function run([verb, ...args]: string[], local: Local, flags: Flags): Promise<number> {
  switch (verb) {
    case undefined:
      return runPrompt(await promptOf(flags.prompt), flags, local)
    case 'sessions':
      return sessionsCommand(args.join(' '), local.store, flags)
    case 'workflow':
      return workflowCommand(args, local, flags)
    case 'login':
    case 'logout':
      return (await import('./login')).loginCommand(verb, args, local, flags)
    case 'export':
      return (await import('./share')).exportCommand(args, local, flags)
    case 'mcp':
      return mcpCommand(args, local, flags)
    case 'undo':
    case 'redo':
      if (!args[0] || args.length > 1) throw new UsageError(`Name one chat: tiller ${verb} SESSION_ID.`)
      return undoCommand(verb, args[0], local, flags)
    default:
      throw new UsageError(
        `"${[verb, ...args].join(' ')}" is not a command. To send it as a prompt, quote it after -p.`,
      )
  }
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
