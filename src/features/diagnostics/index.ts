/** Tells the model of errors that its edits caused. They ride on the next request, so no step waits for them. */
import { setTimeout as sleep } from 'node:timers/promises'
import type { Feature, Note } from '../../core/feature'
import { readText } from '../../core/files'
import { shortPath } from '../../core/paths'
import { oneLine, plural } from '../../core/text'
import type { Turn } from '../../core/thread'
import type { Result } from '../../core/tool'
import type { Diagnostic, Editor } from '../../core/workspace'
import { type Edits, isRelated, namesIn, withoutKnown } from './blame'

const FINAL_WAIT_MS = 8000
/** Edits that come in a burst are checked together. Any model takes longer than this to reply. */
const PAUSE_MS = 200
const MAX_REPORTED = 20

interface EditedFile {
  /** Its errors before the edit are known. */
  hadBaseline: boolean
  /** Absent until the edits pause. */
  check?: Promise<void>
  /** Absent until the check of its latest text is done. */
  diagnostics?: Diagnostic[]
}

/** What has happened since the turn's first edit. */
interface Watch extends Edits {
  signal: AbortSignal
  known: Diagnostic[]
  files: Map<string, EditedFile>
  waited: boolean
  pause?: NodeJS.Timeout
}

export function diagnosticsFeature(editor: Editor): Feature {
  let watch: Watch | undefined
  const current = ({ signal }: Turn): Watch | undefined => (watch?.signal === signal ? watch : undefined)

  function startChecks({ files, pause }: Watch): Promise<unknown> {
    clearTimeout(pause)
    for (const [path, file] of files)
      file.check ??= editor.check(path).then((diagnostics) => void Object.assign(file, { diagnostics }))
    return Promise.all([...files.values()].map((file) => file.check))
  }

  async function newErrors(turn: Turn): Promise<Note[]> {
    const state = current(turn)
    if (!state) return []
    const { files } = state
    const checked = [...files.values()].flatMap((file) => file.diagnostics ?? [])
    const elsewhere = editor.diagnostics().filter(({ path }) => !files.has(path))
    const unseen = withoutKnown(
      [...checked, ...elsewhere].filter(({ severity }) => severity === 'error'),
      state.known,
    )
    state.known.push(...unseen)

    const caused: Diagnostic[] = []
    for (const path of new Set(unseen.map((error) => error.path))) {
      if ((await turn.policy({ reads: [path] })).kind !== 'allow') continue
      const lines = (await readText(turn.workspace, path).catch(() => undefined))?.text.split('\n') ?? []
      const blamed = (error: Diagnostic): boolean =>
        files.get(path)?.hadBaseline || isRelated(error, lines[error.line - 1] ?? '', files.has(path), state)
      caused.push(...unseen.filter((error) => error.path === path && blamed(error)))
    }
    return caused.length > 0 ? [report(turn, caused)] : []
  }

  return {
    async aroundCall({ writes = [] }, turn, run): Promise<Result> {
      const [path] = writes
      if (!path) return run()
      const fresh = { lines: new Set<string>(), names: new Set<string>(), files: new Map(), waited: false }
      const state: Watch = current(turn) ?? { ...fresh, signal: turn.signal, known: editor.diagnostics() }
      watch = state
      const hadBaseline = state.files.get(path)?.hadBaseline ?? editor.isChecked(path)

      const result = await run()
      if (result.view?.type !== 'diff') return result
      for (const [, mark, line = ''] of result.view.patch.matchAll(/^([+-])(.*\S.*)$/gm)) {
        if (mark === '+') state.lines.add(line.trim())
        for (const name of namesIn(line)) state.names.add(name)
      }
      state.files.set(path, { hadBaseline })
      clearTimeout(state.pause)
      state.pause = setTimeout(() => state.signal.aborted || startChecks(state), PAUSE_MS).unref()
      state.waited = false
      return result
    },

    beforeStep: newErrors,

    async beforeFinish(turn): Promise<Note[]> {
      const state = current(turn)
      if (!state || state.waited) return []
      state.waited = true
      turn.emit({ type: 'status', text: 'Checking the edits for new errors' })
      await Promise.race([startChecks(state), sleep(FINAL_WAIT_MS, undefined, { signal: turn.signal, ref: false })])
      return newErrors(turn)
    },
  }
}

function report({ workspace }: Turn, errors: Diagnostic[]): Note {
  const lines = errors
    .slice(0, MAX_REPORTED)
    .map(({ path, line, text }) => `${shortPath(workspace.roots, path)}:${line}: ${oneLine(text, 400)}`)
  if (errors.length > lines.length) lines.push(`[${errors.length - lines.length} more]`)
  return {
    text: `The editor reports new errors after your edits:\n${lines.join('\n')}`,
    summary: `Told the model of ${plural(errors.length, 'new error')} in the editor`,
  }
}
