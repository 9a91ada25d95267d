/** sed and awk, whose little languages can write files and start programs. */
import { uses } from '../access'
import { literal, texts } from '../parts'
import { withOptions } from './options'
import type { Programs } from './program'

/** Versions of sed disagree on a delimiter inside brackets, so there must be none. */
const regex = (end: string): string =>
  String.raw`(?:\\.|\[\^?(?:\[:\w+:\]|(?!${end})[^[^\n])(?:\[:\w+:\]|(?!${end})[^[\]\n])*\]|(?!${end})[^\\[\n])*`

const ADDRESS = String.raw`(?:[+~]?\d+(?:~\d+)?|\$|/${regex('/')}/I?)`
const SUBSTITUTE = String.raw`s(?<end>[/|#,:@!])${regex(String.raw`\k<end>`)}\k<end>(?:\\.|(?!\k<end>)[^\\\n])*\k<end>[gpiIm\d]*`
const HARMLESS_SED = new RegExp(
  String.raw`[\s;]*(?:${ADDRESS}(?:, *${ADDRESS})?)? *!? *(?:\{|(?:[pPdDqQnNgGhHxl=}]|${SUBSTITUTE}) *(?=[;}\n]|$))[\s;]*`,
  'gy',
)

/** `>` and `|` only compare and combine until a `print` has begun. In gawk, `@` loads code or calls by name. */
const POTENT_AWK =
  /system|getline|ARGV|ENVIRON|SYMTAB|extension|@[\s\\]*(include|load|[\w:]+[\s\\]*\()|\\\n|print.*[>|]/s

export const EDITORS: Programs = {
  'sed gsed': withOptions(
    '-nErsuz -e= -i? --quiet --silent --regexp-extended --expression= --in-place',
    ({ operands, has, values }) => {
      const expressions = values('-e', '--expression')
      // BSD's `-i ''` leaves an empty operand.
      const rest = operands.filter(({ text }) => text !== '')
      const script = texts(expressions.length > 0 ? expressions : rest.splice(0, 1)).join('\n')
      const edits = has('-i', '--in-place')
      const written = [...script.matchAll(/(?:^|[;\n/\d$])\s*[gpi]*w +(.+)/g)].map(([, name = '']) => literal(name))
      return {
        reads: !edits,
        does: 'edits files in place',
        files: [...uses(edits ? 'write' : 'read', rest), ...uses('write', written)],
        unclear:
          script.replace(HARMLESS_SED, '') === '' ? undefined : 'has a script that may write files or run commands',
      }
    },
  ),

  'awk gawk mawk': withOptions(
    '-Fv=',
    ({ operands: [script, ...files] }) => ({
      reads: true,
      files: uses('read', files),
      unclear:
        script?.opaque || POTENT_AWK.test(script?.text ?? '')
          ? 'has a script that may write files or run commands'
          : undefined,
    }),
    true,
  ),
}
