import { onTestFinished } from 'vitest'
import { startChat } from './chat'
import { startHarnesses } from './harness'

export const HARNESSES = [
  { name: 'codex', title: 'Codex', cli: 'codex' },
  { name: 'claude-code', title: 'Claude Code', cli: 'claude' },
]

/** The steps that replace a line of `a.txt`. Claude Code edits only what it has read. */
export const editing = (cli, from, to) => [
  ...(cli === 'claude' ? [{ read: 'a.txt' }] : []),
  { edit: 'a.txt', from, to },
]

/** A chat with both CLIs on its PATH. `codex` and `claude` are their scripts, and the rest is as for `startChat`. */
export async function startHarnessChat({ codex, claude, signedIn, env, ...options } = {}) {
  const clis = await startHarnesses({ codex, claude, signedIn })
  onTestFinished(clis.close)
  const chat = await startChat({ files: { 'a.txt': 'one\n' }, env: { PATH: clis.PATH, ...env }, ...options })
  return {
    ...chat,
    clis,
    /** All that a CLI has sent to its model. */
    sent: (cli) => JSON.stringify(clis[cli].requests),
    /** What is shown beneath the latest handoff. */
    nested: () => chat.view().items.findLast(({ child }) => child).child.items,
    questions: () => chat.of('question').map(({ question }) => question),
    report: () => chat.of('report').at(-1).text,
  }
}
