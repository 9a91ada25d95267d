/** A script's files are those of the folder that it works in, under the same rules as the model's. */
import { mkdirSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import * as z from 'zod/mini'
import { readText } from '../../../core/files'
import { isInside, shortPath } from '../../../core/paths'
import { authorize } from '../../../core/permissions'
import { runStep } from '../../../core/step'
import { requireWithin } from '../../../core/text'
import type { Turn } from '../../../core/thread'
import { fileLabel, prepareChange } from '../../../tools/editing/change'
import { handler, InPlace } from './call'

/** What a script reads is kept in the journal. */
const MAX_BYTES = 2_000_000

async function confined({ workspace }: Turn, given: string): Promise<string> {
  const path = resolve(workspace.roots[0], given)
  // The spelling is checked first, since merely resolving a network path contacts its host.
  for (const root of workspace.roots.filter((each) => isInside(each, path)))
    if (isInside(await workspace.realPath(root), await workspace.realPath(path))) return path
  throw new Error(`${given} is outside the folder.`)
}

export const readFile = handler([z.string(), InPlace], async ({ run }, given, { worktree }) => {
  const turn = await run.trees.enter(worktree)
  const { workspace } = turn
  const path = await confined(turn, given)
  await authorize(turn, fileLabel('read', path, workspace.roots), { effects: { reads: [path] } })
  requireWithin((await workspace.stat(path))?.size ?? 0, MAX_BYTES, given)
  return (await readText(workspace, path))?.text ?? null
})

export const writeFile = handler([z.string(), z.string(), InPlace], async ({ run }, given, text, { worktree }) => {
  const turn = await run.trees.enter(worktree)
  const path = await confined(turn, given)
  await runStep(turn, fileLabel('write', path, turn.workspace.roots), (context) => {
    const change = prepareChange(context, { given: path, reads: false }, () => ({ text, report: '' }))
    return { ...change, run: async () => ({ ...(await change.run()), value: undefined }) }
  })
})

export const exists = handler([z.string(), InPlace], async ({ run }, given, { worktree }) => {
  const turn = await run.trees.enter(worktree)
  return (await turn.workspace.stat(await confined(turn, given))) !== undefined
})

export const glob = handler([z.string().check(z.minLength(1)), InPlace], async ({ run }, pattern, { worktree }) => {
  const { workspace, signal } = await run.trees.enter(worktree)
  const matches = (await import('picomatch')).default(pattern, { dot: true })
  const files = await workspace.listFiles([workspace.roots[0]], signal)
  return files
    .map((path) => shortPath(workspace.roots, path))
    .filter((path) => matches(path))
    .sort()
})

const Name = z.string().check(z.regex(/^\w[\w-]{0,60}\.(?:md|txt|svg|csv|tsv|json|diff)$/))

export const save = handler([Name, z.string()], async ({ run }, name, text) => {
  requireWithin(Buffer.byteLength(text), MAX_BYTES, name)
  const { log, redact } = run.turn
  const path = join(log.folder, `workflow-${run.state.id}-${name}`)
  mkdirSync(log.folder, { recursive: true })
  writeFileSync(path, redact(text), { mode: 0o600 })
  return path
})
