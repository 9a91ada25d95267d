import type { Verdict } from '../permissions'
import type { Permissions } from './host'
import { ALLOW, ask } from './verdicts'

/** What is remembered steers later chats, so one project never changes the others' unasked. */
export function judgeMemory({ level }: Permissions, { isGlobal }: { isGlobal: boolean }): Verdict {
  if (isGlobal) return ask('It changes what Tiller remembers in every project.')
  return level === 'askBeforeEdits' ? ask('It changes the memory, and Tiller is set to ask before edits.') : ALLOW
}
