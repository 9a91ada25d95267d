import { addAbortListener } from 'node:events'
import { tail, withoutControls } from '../core/text'
import type { Shell } from '../core/workspace'

const TIMEOUT_MINUTES = 30
const SHOWN_BYTES = 1500

/** Runs the user's own command in a new worktree, and closes the shell. Throws with the end of its output if it fails. */
export async function runSetUp(shell: Shell, command: string, root: string, signal: AbortSignal): Promise<void> {
  let output = ''
  const timeout = AbortSignal.timeout(TIMEOUT_MINUTES * 60_000)
  const { exited } = shell.start(command, root, (text) => {
    output = tail(output + text, SHOWN_BYTES)
  })
  const stopping = addAbortListener(AbortSignal.any([signal, timeout]), () => void shell.close())
  try {
    const { code } = await exited
    signal.throwIfAborted()
    const why = timeout.aborted ? `took over ${TIMEOUT_MINUTES} minutes` : `failed with exit code ${code}`
    if (code !== 0) throw new Error(`The worktreeSetup command ${why}.\n${withoutControls(output)}`.trim())
  } finally {
    stopping[Symbol.dispose]()
    await shell.close()
  }
}
