/** A chat for others to read. Load this with `import()`. */
export { redactionsOf, transcriptOf } from './build'
export { MOST_PARTS, Transcript } from './format'
export { CONTENT_POLICY, page, toHtml } from './html'
export { toMarkdown } from './markdown'
