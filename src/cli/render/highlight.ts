import { blue, cyan, dim, green, magenta, plain, red, type Style, yellow } from './style'

/** Not imported, since its own types would bring those of the DOM into all of `src`. */
const hljs: {
  getLanguage(name: string): unknown
  highlight(code: string, options: { language: string; ignoreIllegals: boolean }): { value: string }
} = require('highlight.js/lib/common')

/** Beyond this, highlighting would hold up typing, and the rest stays plain. */
const MAX_CHARACTERS = 20_000

const STYLES: [RegExp, Style][] = [
  [/^(comment|quote|meta)/, dim],
  [/^(keyword|selector-tag|name)/, magenta],
  [/^(string|regexp|addition)/, green],
  [/^(number|literal|symbol)/, yellow],
  [/^(title|section)/, blue],
  [/^(type|built_in|attr)/, cyan],
  [/^deletion/, red],
]

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#x27': "'" }

export function highlight(code: string, language: string): string {
  if (!hljs.getLanguage(language)) return code
  const html = hljs.highlight(code.slice(0, MAX_CHARACTERS), { language, ignoreIllegals: true }).value
  const open: Style[] = []
  const styled = html.replace(
    /<span class="(?:hljs-)?([^"]*)">|([^<]+)|<\/span>/g,
    (_, scope?: string, text?: string) => {
      if (text) return (open.at(-1) ?? plain)(text.replace(/&(\w+|#x27);/g, (whole, name) => ENTITIES[name] ?? whole))
      if (scope === undefined) open.pop()
      else open.push(STYLES.find(([names]) => names.test(scope))?.[1] ?? plain)
      return ''
    },
  )
  return styled + code.slice(MAX_CHARACTERS)
}
