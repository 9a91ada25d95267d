/** Programs that only look, as long as they are given only the options listed here. */
import { basename } from 'node:path'
import { uses } from '../access'
import { isFolder, within } from '../disk'
import { type Access, literal, someOf } from '../parts'
import { orHere, withOptions } from './options'
import type { Program, Programs } from './program'

const opens = (mode: Access['mode'], known: string): Program =>
  withOptions(known, ({ operands }) => ({ reads: true, files: uses(mode, operands) }))

const lists = (known: string): Program =>
  withOptions(known, ({ operands }) => ({ reads: true, files: uses('list', orHere(operands)) }))

/** An operand would make it set something. */
const reports = (known: string, operand = /^$/): Program =>
  withOptions(known, ({ operands }) => ({ reads: operands.every(({ text }) => operand.test(text)) }))

const inert: Program = () => ({ reads: true })

export const READERS: Programs = {
  'true false : sleep seq expr basename dirname tr uname whoami id groups nproc arch uptime free df which whereis':
    inert,
  date: reports('-uR -I? -d= --utc --date= --iso-8601 --rfc-3339=', /^\+/),
  hostname: reports('-fs'),

  cat: opens('read', '-AbeEnstTuv --number --show-all'),
  'tac rev': opens('read', ''),
  nl: opens('read', '-bnswvi='),
  cut: opens('read', '-sz -bcdf= --delimiter= --fields= --characters= --complement --output-delimiter='),
  paste: opens('read', '-s -d='),
  comm: opens('read', '-123i'),
  column: opens('read', '-tx -sc='),
  'fold expand': opens('read', '-s -wt='),
  od: opens('read', '-abcdxv -AjNt='),
  hexdump: opens('read', '-Ccv -ns='),
  strings: opens('read', '-a -n='),
  cmp: opens('read', '-bls -n='),
  base64: opens('read', '-dD -w= --decode'),
  'md5sum sha1sum sha256sum sha512sum shasum cksum': opens('read', '-b -a='),
  wc: opens('list', '-clLmw --lines --words --bytes --chars'),
  file: opens('list', '-biL --mime --mime-type --brief'),
  stat: opens('list', '-Lt -cf= --format= --printf='),
  'realpath readlink': opens('list', '-efmns --relative-to='),

  ls: withOptions(
    '-1aAbBcCdfFgGhHiklLmnopqQrRsStuUvxX --all --almost-all --color --classify --group-directories-first --human-readable --recursive --reverse --full-time --sort= --time-style= --ignore=',
    ({ operands, has }) => ({
      reads: !(has('-L') && has('-R', '--recursive')),
      does: 'follows links, which may lead out of the workspace',
      files: uses('list', orHere(operands)),
    }),
  ),
  du: lists('-abchkmsx -d= --max-depth= --exclude= --summarize --human-readable --apparent-size'),
  tree: lists('-adfFhiCnprstD -LIP= --dirsfirst --gitignore --noreport --prune --charset= --filelimit='),

  'head tail': withOptions('-fFqv -cn= --lines= --bytes= --quiet', ({ operands, has }, { input }) => ({
    reads: true,
    files: uses('read', operands),
    output: operands.length === 0 && !has('-c', '--bytes', '-v') ? someOf(input) : undefined,
  })),

  sort: withOptions(
    '-bcdfghMnrRsuVz -kto= --output= --key= --field-separator= --reverse --unique --numeric-sort --version-sort',
    ({ operands, values }, { input }) => {
      const written = values('-o', '--output')
      const files = [...uses('read', operands), ...uses('write', written)]
      return {
        reads: written.length === 0,
        does: 'writes a file',
        files,
        output: files.length === 0 ? someOf(input) : undefined,
      }
    },
  ),

  'uniq xxd': withOptions('-diup -fslg= -c? --count', ({ operands }) => ({
    reads: operands.length < 2,
    does: 'writes its second file',
    files: [...uses('read', operands.slice(0, 1)), ...uses('write', operands.slice(1))],
  })),

  diff: withOptions(
    '-abBciNpqrsuwy -UWx= --brief --color --recursive --unified --side-by-side --exclude=',
    ({ operands }, { cwd }) => {
      // Given a folder and a file, it opens the file of that name in the folder.
      const folders = operands.filter(({ text }) => isFolder(within(cwd, text)))
      if (folders.length === operands.length)
        return { reads: true, files: uses('read', operands, { followsLinks: true }) }
      const namesakes = folders.flatMap((folder) =>
        operands.map(({ text }) => literal(`${folder.text}/${basename(text)}`)),
      )
      return { reads: true, files: uses('read', [...operands, ...namesakes]) }
    },
  ),

  jq: withOptions(
    '-acCejMnrRsS --raw-output --compact-output --slurp --sort-keys --null-input --raw-input --exit-status --tab --indent= --arg== --argjson==',
    ({ operands: [filter, ...files] }) => ({
      reads: true,
      files: uses('read', files),
      unclear: /(?<![.\w])(env|ENV|import|include)\b/.test(filter?.text ?? '')
        ? 'reads the environment or other files'
        : undefined,
    }),
  ),

  'printenv ps': () => ({ does: 'can show the environment, which may hold secrets' }),
}
