import type { Attachment, Entry } from './entries'
import { isDelta, type SessionEvent } from './events'

/** Drops what only the model needs, such as the content of each file that was read. `reduce` never looks at it. */
export const forDisplay = (event: SessionEvent): SessionEvent => (isDelta(event) ? event : slim(event))

function slim(entry: Entry): Entry {
  switch (entry.type) {
    case 'prefix':
      return { type: 'prefix', system: '', tools: [] }
    case 'user':
      return {
        ...entry,
        attachments: entry.attachments?.map(
          (attachment): Attachment => ({ ...attachment, text: undefined, memo: undefined }),
        ),
      }
    case 'assistant':
      return { ...entry, replay: undefined, calls: entry.calls.map((call) => ({ ...call, arguments: '' })) }
    case 'result':
      return { ...entry, text: '', images: undefined, memo: undefined }
    case 'note':
      return { ...entry, text: '' }
    case 'compaction':
      return entry.kind === 'summary' ? { ...entry, checkpoint: '', summary: '' } : entry
    case 'changing':
      return { ...entry, files: [] }
    case 'changed':
      return { ...entry, files: entry.files.map(({ path }) => ({ path })) }
    case 'journal':
      return { ...entry, value: undefined }
    case 'workflow':
      return { ...entry, run: { ...entry.run, args: undefined } }
    case 'delegated':
      return { type: 'delegated', child: { ...entry.child, pending: undefined } }
    case 'suggestion':
      return { ...entry, suggestion: { ...entry.suggestion, before: '', after: '', covers: undefined } }
    case 'child':
      return { ...entry, entry: slim(entry.entry) }
    default:
      return entry
  }
}
