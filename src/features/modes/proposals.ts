/** A plan or a spec: a document that the model writes, and the user edits and approves. */
import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as z from 'zod/mini'
import { hashText } from '../../core/files'
import { oneLine } from '../../core/text'
import { defineTool, type Result, type Tool } from '../../core/tool'
import type { Mode } from './roles'

const titleOf = (document: string): string => oneLine(document.trim().split('\n', 1)[0]?.replace(/^#+/, '') ?? '', 80)

export function proposeTool(mode: () => Mode): Tool {
  return defineTool({
    name: 'propose',
    onDemand: true,
    mainThreadOnly: true,
    description: 'show a Markdown plan or spec for the user to edit and approve, when told to; ends your turn',
    schema: z.object({ document: z.string() }),
    label: ({ document = '' }) => ({ action: 'propose', subject: titleOf(document) }),
    draft: ({ document }) => document,
    prepare: ({ document }, { log, conversation, emit }) => ({
      effects: { exclusive: true },
      async run(): Promise<Result> {
        if (!document.trim()) throw new Error('The document is empty.')
        const noun = mode().proposes?.noun ?? 'plan'
        const text = `${document.trim()}\n`
        // Each version has a file of its own, so none can overwrite what the user typed in the last.
        const version = readdirSync(log.folder).filter((name) => name.startsWith(`${noun}-`)).length + 1
        const path = join(log.folder, `${noun}-${version}.md`)
        writeFileSync(path, text, { mode: 0o600, flag: 'wx' })
        const proposal = { noun, title: titleOf(document), path, hash: hashText(text), mode: mode().name }
        emit({ type: 'work', work: { ...conversation.work, proposal } })
        const view = { type: 'locations' as const, locations: [{ path, label: `Open the ${noun}` }], omitted: 0 }
        return { text: 'Shown to the user, who will approve it or reply.', view, endsTurn: true }
      },
    }),
  })
}
