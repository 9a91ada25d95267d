/** What was read once may be forbidden now, or may have been allowed only for that chat. */
import { resolve } from 'node:path'
import { isSecretPath } from '../../core/policy/secrets'
import type { Turn } from '../../core/thread'
import type { Passage } from '../../node/history'

const LONGEST_PATH = 255

/** Nothing is asked, since even the fact of a match would give a secret away a word at a time. */
export function allowedBy({ policy, workspace }: Turn): (passage: Passage) => Promise<boolean> {
  return async ({ paths, command = '' }) => {
    const named = command
      .split(/[\s'"`<>|;&=():,]+/)
      .filter((word) => word.length <= LONGEST_PATH && (/[./\\]/.test(word) || isSecretPath(word)))
      .flatMap((word) => workspace.roots.map((root) => resolve(root, word)))
    return (await policy({ reveals: [...new Set([...paths, ...named])] })).kind === 'allow'
  }
}
