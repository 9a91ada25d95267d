/** What a task has done in its worktree, and the operations that stay inside it. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { type Checkout, nulSeparated } from './checkout'
import { note, readNotes, type Site } from './site'
import { type Capture, capture, snapshot } from './snapshot'
import { byPath, combine, diff, overlay, snapshotCommit, withNewMarkers, workCommit } from './trees'

export interface Work extends Capture {
  /** The tree that the work is a change to. */
  base: string
}

export async function readWork(site: Site): Promise<Work> {
  const { own, refs } = site
  const [now, base] = await Promise.all([capture(own), own.run(['rev-parse', '--verify', refs.base])])
  const fork = now.head === base ? base : now.head && (await own.run(['merge-base', base, now.head], { mayFail: true }))
  if (fork === base) return { ...now, base }
  // The task has left its starting point, by a reset or for another branch. What it lacks for that reason it has not
  // deleted, and what it still has from there is not its work.
  const older = fork || own.place.emptyTree
  const changed = byPath(await diff(own, base, now.tree))
  const kept = (await diff(own, older, base)).filter(({ path }) => !changed.has(path))
  return { ...now, base: await overlay(own, older, kept) }
}

/** A commit that has all of the work: HEAD, or else a new child of it that no ref knows yet. */
export async function tipOf(own: Checkout, { head, tree }: Capture, message: string): Promise<string> {
  return head && (await own.find(`${head}^{tree}`)) === tree ? head : workCommit(own, tree, [head], message)
}

/** Makes `tip` the worktree's HEAD and leaves its files alone. */
export async function advance(own: Checkout, head: string | undefined, tip: string): Promise<void> {
  if (tip === head) return
  await own.run(['read-tree', '--reset', tip])
  await own.updateRefs('commit', [`update HEAD ${tip} ${head ?? ''}`])
  if (existsSync(join(own.place.admin, 'MERGE_HEAD'))) await own.run(['merge', '--quit'])
}

export async function revert(own: Checkout, paths: string[]): Promise<void> {
  const options = { variables: { GIT_LITERAL_PATHSPECS: '1' } }
  await own.run(['reset', '--quiet', 'HEAD', '--', ...paths], options)
  const input = nulSeparated(await own.list(['ls-files', '-z', '--modified', '--', ...paths], options))
  await own.run(['checkout-index', '--force', '--index', '-z', '--stdin'], { input })
  // Last, so that it goes by the committed ignore rules.
  await own.run(['clean', '--force', '-d', '--quiet', '--', ...paths], options)
}

export async function setUp(site: Site, step: () => Promise<void>, isNew: boolean): Promise<void> {
  note(site.own, { beforeSetUp: isNew ? await site.own.find('HEAD^{tree}') : (await capture(site.own)).tree })
  await step().finally(() => absorbSetUp(site))
  note(site.own, { isSetUp: true, ignored: await ignoredIn(site.own) })
}

/** A folder that is ignored whole is named once, with its slash. */
export const ignoredIn = (own: Checkout): Promise<string[]> =>
  own.list(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory', '--no-empty-directory'])

/** Moves what a set-up has left into the starting point, so that it never counts as the task's work. */
export async function absorbSetUp({ own, refs }: Site): Promise<void> {
  const { beforeSetUp, leavings } = readNotes(own)
  if (!beforeSetUp) return
  const { head, tree } = await capture(own)
  const edits = await diff(own, beforeSetUp, tree)
  if (head && edits.length) {
    const base = await own.run(['rev-parse', '--verify', refs.base])
    const extend = async (commit: string, ...others: string[]): Promise<string> =>
      snapshotCommit(own, await overlay(own, commit, edits), [commit, ...others], 'Set-up of the worktree')
    const newBase = await extend(base)
    const newHead = head === base ? newBase : await extend(head, newBase)
    await own.run(['read-tree', '--reset', newHead])
    await own.updateRefs('set up', [`update HEAD ${newHead} ${head}`, `update ${refs.base} ${newBase}`])
  }
  note(own, { beforeSetUp: undefined, leavings: [...leavings, ...edits] })
}

export async function catchUp(site: Site): Promise<string[]> {
  const { own, user, refs } = site
  const [work, now] = await Promise.all([readWork(site), snapshot(user)])
  const tip = await tipOf(own, work, 'Work before catching up')
  await advance(own, work.head, tip)

  // The set-up's leavings stay, except in files that either side has changed.
  const { leavings } = readNotes(own)
  const apart = byPath(leavings.length ? await diff(own, now.tree, work.tree) : [])
  const kept = leavings.filter(({ path, before, after }) => {
    const edit = apart.get(path)
    return edit && edit.before === before && edit.after === after
  })
  const base = kept.length
    ? await snapshotCommit(own, await overlay(own, now.tree, kept), [now.base], 'Set-up of the worktree')
    : now.base

  const { tree, conflicts } = await combine(own, work.base, base, work.tree)
  const merged = await snapshotCommit(own, tree, [tip, base], "Catch up with the user's files")
  note(own, { checkingOut: merged })
  await own.updateRefs('catch up', [
    `update HEAD ${merged} ${tip}`,
    `update ${refs.base} ${base}`,
    `update ${refs.start} ${now.start}`,
    `delete ${refs.merging}`,
  ])
  await finishCheckout(own)
  return [...new Set([...conflicts, ...(await withNewMarkers(own, base, tree))])]
}

export async function finishCheckout(own: Checkout): Promise<void> {
  const { checkingOut } = readNotes(own)
  if (!checkingOut) return
  if ((await own.find('HEAD')) === checkingOut) await own.run(['read-tree', '--reset', '-u', checkingOut])
  note(own, { checkingOut: undefined })
}
