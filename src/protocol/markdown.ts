/** Markdown that shows one line of text as it is. A terminal may show the escapes, so there are no needless ones. */
export const asMarkdown = (text: string): string =>
  text.replace(/[\\`*~[\]<>|]|\b_|_\b|_(?=_)|(?<=_)_|^#|&(?=#?\w+;)|:(?=\/\/)|(?<=\w)@|(?<=www)\./gi, '\\$&')
