import * as z from 'zod/mini'
import { withoutBom } from '../core/encoding'
import { defineTool } from '../core/tool'
import { fileLabel, prepareChange } from './editing/change'
import { keepLineEnds } from './editing/line-ends'
import { isCopiedListing, withoutLineNumbers } from './editing/placeholders'
import { notebookCells } from './notebook'

export const writeFile = defineTool({
  name: 'write_file',
  description: 'Create a file, or overwrite one that you have read.',
  schema: z.object({ file_path: z.string(), content: z.string() }),
  label: (args, roots) => fileLabel('write', args.file_path, roots),
  draft: (args) => args.content,

  prepare: ({ file_path: name, content }, context) =>
    prepareChange(context, { given: name, reads: false }, ({ file, knowledge, isSeenWhole }) => {
      if (!file)
        return { text: isCopiedListing(content) ? withoutLineNumbers(content, '') : content, report: 'Created.' }
      if (file.text && knowledge !== 'current') {
        const why = knowledge === 'stale' ? 'has changed since you read it' : 'exists, and you have not read it'
        throw new Error(`${name} ${why}, so nothing was written. Read it first.`)
      }
      if (!isSeenWhole)
        throw new Error(`You have seen only part of ${name}, so nothing was written. Use edit_file, or read the rest.`)
      if (notebookCells(file.path, file.text) && !notebookCells(file.path, content)) {
        throw new Error('That is not notebook JSON, so nothing was written. Use edit_file to change a cell.')
      }
      const text = withoutLineNumbers(withoutBom(content), file.text)
      return { text: file.text.includes('\n') ? keepLineEnds(file.text, text, file.text) : text, report: 'Written.' }
    }),
})
