import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { ChangedFile } from '../../src/protocol/sidebar'
import { Icon, IconButton } from '../controls/icon'
import { count } from '../format'
import { act, post, useHostMessages } from '../host'
import { DiffCounts } from '../views/diff'
import './changes.css'

const MAX_LISTED = 100

const ICONS: Record<ChangedFile['kind'], string> = {
  added: 'diff-added',
  modified: 'diff-modified',
  deleted: 'diff-removed',
}

interface Props {
  /** Files cannot be undone under the agent's hands. */
  running: boolean
  /** Called after a button that is about to vanish, and would take the focus with it. */
  onSettled(): void
}

/** The files whose changes have been neither kept nor undone. */
export function Changes({ running, onSettled }: Props): VNode | null {
  const [files, setFiles] = useState<ChangedFile[]>([])
  const [open, setOpen] = useState(true)
  useHostMessages((message) => message.type === 'changes' && setFiles(message.files))
  if (files.length === 0) return null

  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0)
  const all = (action: 'keepAll' | 'undoAll') => (): void => {
    act(action)
    onSettled()
  }
  return (
    <section class="changes" aria-label="Changed files">
      <div class="changes-row">
        <button type="button" class="changes-name" aria-expanded={open} onClick={() => setOpen(!open)}>
          <Icon name={open ? 'chevron-down' : 'chevron-right'} />
          <span class="ellipsis">{count(files.length, 'file')}</span>
          <DiffCounts added={total('added')} removed={total('removed')} />
        </button>
        <button type="button" class="text-button" aria-label="Keep all" onClick={all('keepAll')}>
          Keep
        </button>
        <button type="button" class="text-button" aria-label="Undo all" disabled={running} onClick={all('undoAll')}>
          Undo
        </button>
        <IconButton icon="diff-multiple" label="Review all changes" onClick={() => act('diff')} />
      </div>
      {open && (
        <ul>
          {files.slice(0, MAX_LISTED).map((file) => (
            <Changed key={file.location.path} file={file} running={running} onSettled={onSettled} />
          ))}
          {files.length > MAX_LISTED && <li class="changes-more quiet">and {files.length - MAX_LISTED} more</li>}
        </ul>
      )}
    </section>
  )
}

/** Outside the workspace a folder is absolute, and only its end says anything in so little room. */
const shortFolder = (folder: string): string => folder.replace(/^(?:[a-z]:|~)?\/.+\//i, '…/')

function Changed({ file, running, onSettled }: Props & { file: ChangedFile }): VNode {
  const { path, label } = file.location
  const slash = label.lastIndexOf('/')
  const settle = (action: 'keepFile' | 'undoFile') => (): void => {
    post({ type: 'fileAction', action, path })
    onSettled()
  }
  return (
    <li class="changes-row">
      <button
        type="button"
        class="changes-name"
        title={`${label}, ${file.kind}`}
        onClick={() => post({ type: 'fileAction', action: 'diffFile', path })}
      >
        <Icon name={ICONS[file.kind]} />
        <span class={`ellipsis changes-${file.kind}`}>{label.slice(slash + 1)}</span>
        <span class="ellipsis quiet changes-folder">{shortFolder(label.slice(0, Math.max(0, slash)))}</span>
        <DiffCounts added={file.added} removed={file.removed} />
      </button>
      <IconButton icon="check" label={`Keep ${label}`} title="Keep" onClick={settle('keepFile')} />
      <IconButton icon="discard" label={`Undo ${label}`} title="Undo" disabled={running} onClick={settle('undoFile')} />
    </li>
  )
}
