/**
 * Runs commands in the client's terminals. The protocol gives only the end of a terminal's screen, and its kill need
 * not reach what a command has started. So each command also reports to a private folder, and has a process group.
 */

import type { CreateTerminalRequest } from '@agentclientprotocol/sdk'
import which from 'which'
import type { Settings } from '../../core/settings'
import type { Shell } from '../../core/workspace'
import { keyVariablesOf } from '../../models/endpoint'
import { ProcessGroups } from '../../node/process-groups'
import { UNATTENDED } from '../../node/shell'
import { findShell } from '../../node/shell-dialects'
import type { Peer } from '../peer'
import { TerminalCommand } from './command'
import { Report, WRAPPER } from './report'

/** For the editor's screen alone. */
const SHOWN_BYTES = 1_000_000

export interface TerminalHost {
  settings(): Settings
  onTerminal(command: string, terminalId: string): void
}

/** Gives Tiller's own shell where there are no process groups, or no bash to make one. */
export function clientShell(own: Shell, peer: Peer, { settings, onTerminal }: TerminalHost): Shell {
  const bash = process.platform !== 'win32' && which.sync('bash', { nothrow: true })
  if (!bash) return own
  const dialect = findShell(settings().shell)
  const groups = new ProcessGroups()
  const running = new Set<TerminalCommand>()

  const start: Shell['start'] = (command, cwd, onOutput) => {
    const report = new Report()
    // The client's environment may well hold the keys that it gave to Tiller.
    const hidden = keyVariablesOf(settings()).join(' ')
    const variables = { ...UNATTENDED, ...report.variables, TILLER_HIDDEN: hidden, PWD: cwd }
    const request: CreateTerminalRequest = {
      ...{ sessionId: peer.sessionId, cwd, command: bash, outputByteLimit: SHOWN_BYTES },
      args: ['-c', WRAPPER, 'tiller', ...dialect.commandLine(command)],
      env: Object.entries(variables).map(([name, value]) => ({ name, value })),
    }
    const created = peer.client.request('terminal/create', request).then(({ terminalId }) => {
      onTerminal(command, terminalId)
      return terminalId
    })
    const started = new TerminalCommand({ peer, groups, report, created, onOutput })
    running.add(started)
    void started.ended.then(() => running.delete(started))
    return started
  }

  async function close(): Promise<void> {
    await Promise.all([...running].map((each) => each.kill()))
    await Promise.all([groups.close(), own.close()])
  }

  return { ...own, start, close }
}
