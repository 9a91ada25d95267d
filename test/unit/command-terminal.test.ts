import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { withoutControls } from '../../src/core/text'
import { createShell } from '../../src/node/shell'
import { CommandTerminal } from '../../src/vscode/terminal'

const written = vi.hoisted(() => [])
vi.mock('vscode', () => ({
  EventEmitter: class {
    fire = (text) => written.push(text)
  },
  window: { createTerminal: ({ pty }) => ({ show: pty.open }) },
}))

test('the terminal says whose exit code it shows, and why a command did not start', async () => {
  const shell = new CommandTerminal().mirror(createShell({ env: process.env }))
  onTestFinished(shell.close)
  const job = shell.start('sleep 60', tmpdir(), () => undefined)
  const homeless = shell.start('true', join(tmpdir(), 'no-such-folder'), () => undefined)
  await homeless.kill()
  await job.kill()
  await expect
    .poll(() => withoutControls(written.join('')), { timeout: 20_000 })
    .toMatch(/\$ true\s+Could not start .*Exit code 143 \(sleep 60\)/s)
})
