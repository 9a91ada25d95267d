/** tar, which lists, packs or unpacks. */
import { uses } from '../access'
import { type Arg, literal } from '../parts'
import { optionScanner, orHere } from './options'
import type { Program } from './program'

const scanListing = optionScanner('-tvzjJ -f= --list --verbose --gzip --file=')
const scanAny = optionScanner('-Cf= --directory= --file= --exclude=')

export const tar: Program = ({ args }) => {
  const listing = scanListing(withDash(args))
  const archives = listing.values('-f', '--file')
  // For `host:name`, tar starts a remote shell.
  const local = archives.length > 0 && archives.every(({ text }) => !text.includes(':'))
  if (listing.has('-t', '--list') && !listing.unclear && local) return { reads: true, files: uses('read', archives) }

  const { has, values } = scanAny(args)
  const unpacked = has('-t') ? [] : orHere(values('-C', '--directory'))
  return {
    does: 'packs or unpacks files',
    files: uses('write', has('-c', '--create') ? values('-f', '--file') : unpacked),
  }
}

/** In the old spelling, `tar tfz name`, the first word is options, and their values follow it. */
function withDash([first = literal(''), ...rest]: Arg[]): Arg[] {
  if (first.text.startsWith('-')) return [first, ...rest]
  return [{ ...first, text: `-${first.text.replace(/f(.*)/s, '$1f')}` }, ...rest]
}
