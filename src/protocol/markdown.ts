/** Markdown that shows one line of text as it is. */
export const asMarkdown = (text: string): string => text.replace(/[\\`*_~[\]<>&|#@:]/g, '\\$&')
