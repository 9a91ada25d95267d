/** What `write_file` and `edit_file` share: plan a new text, show it, and write it without overwriting anyone. */
import { diffView } from '../../core/diff'
import { FileChanged, hashText, readText, type TextFile } from '../../core/files'
import { locate, resolvePath, shortPath } from '../../core/paths'
import { messageOf } from '../../core/text'
import type { CallContext, Prepared, Result } from '../../core/tool'
import type { Workspace } from '../../core/workspace'
import { writeObserved } from '../../core/writing'
import type { StepLabel, View } from '../../protocol/steps'
import { refusePlaceholders } from './placeholders'

const UNCHANGED = 'Nothing changed. A file keeps its own line ends and byte order mark; use bash to convert them.'

export interface Target {
  file: TextFile | undefined
  /** Whether the model has read or written the file as it now is. */
  knowledge: 'current' | 'stale' | 'none'
  isSeenWhole: boolean
}

export interface Change {
  text: string
  /** For the model. */
  report: string
}

export function fileLabel(action: StepLabel['action'], path: string | undefined, roots: Workspace['roots']): StepLabel {
  const location = path ? locate(roots, resolvePath(roots, path)) : undefined
  return { action, subject: location?.label ?? 'a file', location }
}

/** `plan` runs again at the moment of writing, since the user may have typed while they were being asked. */
export function prepareChange(
  context: CallContext,
  { given, reads }: { given: string /** Its errors can quote the file. */; reads: boolean },
  plan: (target: Target) => Change | Promise<Change>,
): Prepared {
  const { workspace, conversation } = context
  const path = resolvePath(workspace.roots, given)
  const location = locate(workspace.roots, path)

  async function planned(): Promise<Omit<Target, 'isSeenWhole'> & Change> {
    const file = await readText(workspace, path)
    const seen = conversation.seen.get(path)
    const knowledge = seen === undefined ? 'none' : file && seen.hash === hashText(file.text) ? 'current' : 'stale'
    const change = await plan({ file, knowledge, isSeenWhole: seen?.through === undefined })
    refusePlaceholders(file?.text ?? '', change.text)
    return { ...change, file, knowledge }
  }

  async function write(): Promise<Result> {
    const { file, knowledge, text, report } = await planned()
    const written = file?.text === text ? undefined : await writeObserved(context, path, file, text)
    const through = file && conversation.seen.get(path)?.through
    const name = shortPath(workspace.roots, path)
    const remarks = [
      file && knowledge === 'stale' && `${name} had changed since you read it; those changes were kept.`,
      written?.unsaved && 'The user has unsaved changes in it, so commands will not see this edit until they save.',
    ]
    return {
      text: [written ? report : UNCHANGED, ...remarks].filter(Boolean).join(' '),
      facts: written?.unsaved ? ['not saved yet'] : undefined,
      view: diffView(location, file?.text ?? '', text),
      memo: !file || knowledge === 'current' ? { seen: { path, hash: hashText(text), through } } : undefined,
    }
  }

  async function preview(): Promise<View> {
    try {
      const { file, text } = await planned()
      return diffView(location, file?.text ?? '', text)
    } catch (error) {
      // An edit that cannot work is not worth a question, but its error quotes the file, which may be a secret.
      if ((await context.policy({ reads: [path] })).kind === 'allow') throw error
      return { type: 'text', text: `The edit will fail, and the model will be told:\n${messageOf(error)}` }
    }
  }

  return {
    effects: { writes: [path], reads: reads ? [path] : [] },
    preview,
    run: () => write().catch((error: unknown) => (error instanceof FileChanged ? write() : Promise.reject(error))),
  }
}
