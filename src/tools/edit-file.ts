import * as z from 'zod/mini'
import { withoutBom } from '../core/encoding'
import { plural } from '../core/text'
import { defineTool } from '../core/tool'
import { fileLabel, prepareChange } from './editing/change'
import { withoutLineNumbers } from './editing/placeholders'
import { replaceText } from './editing/replace'
import { notebookCells, replaceInCells } from './notebook'

export const editFile = defineTool({
  name: 'edit_file',
  description: 'Replace old_string, which must match exactly one place unless replace_all is set. Omit line numbers.',
  schema: z.object({
    file_path: z.string(),
    old_string: z.string(),
    new_string: z.string(),
    replace_all: z.optional(z.boolean()),
  }),
  label: (args, roots) => fileLabel('edit', args.file_path, roots),
  draft: (args) => args.new_string,

  prepare(args, context) {
    const edit = { oldText: withoutBom(args.old_string), newText: withoutBom(args.new_string), all: args.replace_all }
    if (edit.oldText === edit.newText) throw new Error('old_string and new_string are the same.')

    return prepareChange(context, { given: args.file_path, reads: true }, async ({ file, knowledge }) => {
      if (!edit.oldText && !file?.text) return { text: withoutLineNumbers(edit.newText, ''), report: 'Written.' }
      if (!file) throw new Error(`${args.file_path} does not exist. Use write_file to create it.`)
      if (!edit.oldText)
        throw new Error('old_string is empty. To insert text, include a line next to it in both strings.')
      if (edit.all && knowledge === 'stale') {
        throw new Error(`${args.file_path} has changed since you read it. Read it again before using replace_all.`)
      }
      const meant = {
        ...edit,
        oldText: withoutLineNumbers(edit.oldText, file.text),
        newText: withoutLineNumbers(edit.newText, file.text),
      }
      const cells = notebookCells(file.path, file.text)
      const { text, count, loose } = cells
        ? await replaceInCells(file.text, cells, meant)
        : replaceText(file.text, meant)
      if (loose) return { text, report: "Edited. Whitespace differed, so the file's own indentation was used." }
      return { text, report: count > 1 ? `Edited ${plural(count, 'place')}.` : 'Edited.' }
    })
  },
})
