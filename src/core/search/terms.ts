import { STOP_WORDS } from './stop-words'

/** Turns text into what is indexed and looked up, in order and with repeats. */
export type Analyzer = (text: string) => string[]

/** Scripts that do not put spaces between words, or that join particles to them. */
const CJK = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}ー`
const RUN = new RegExp(String.raw`[${CJK}]+|(?:(?![${CJK}])[\p{L}\p{M}\p{N}])+(?:(?:\+\+|#)(?!\w))?`, 'gu')
/** The same for text that is all ASCII, where it is several times as quick. */
const ASCII_RUN = /[a-zA-Z\d]+(?:(?:\+\+|#)(?!\w))?/g
const BEYOND_ASCII = /[\x80-\uffff]/
const STARTS_CJK = new RegExp(`^[${CJK}]`, 'u')
/** Splits `getHTTPServer` in three, and leaves `URLs` whole. */
const HUMP = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u
const PAIR = new RegExp(`^[${CJK}]{2}$`, 'u')
const HIRAGANA = /^\p{sc=Hiragana}+$/u
/** Anything longer is a hash or an encoded blob. */
const LONGEST_WORD = 64
const END_LENGTH = 1000

/** People write before or after what they paste, so the two ends of a long message stand for all of it. */
export function ends(text: string): string {
  return text.length > 2 * END_LENGTH ? `${text.slice(0, END_LENGTH)}…${text.slice(-END_LENGTH)}` : text
}

/** Whether a term is a pair of CJK characters, and so often only part of a word. */
export function isPair(term: string): boolean {
  return PAIR.test(term)
}

/** The analyzer remembers the words that it has seen, as stemming them is most of the work of indexing. */
export async function createAnalyzer(): Promise<Analyzer> {
  const { stemmer } = await import('stemmer')
  const seen = new Map<string, string[]>()

  function runTerms(run: string): string[] {
    const known = seen.get(run)
    if (known) return known
    if (STARTS_CJK.test(run)) return pairs(run)
    if (run.length > LONGEST_WORD) return []
    const terms = spellings(run)
      .filter((part) => !STOP_WORDS.has(part))
      .map(stemmer)
    seen.set(run, terms)
    return terms
  }

  return (text) => {
    const runs = BEYOND_ASCII.test(text) ? text.normalize('NFKC').match(RUN) : text.match(ASCII_RUN)
    const terms: string[] = []
    for (const run of runs ?? []) for (const term of runTerms(run)) terms.push(term)
    return terms
  }
}

/** The whole word stays beside its parts, so that `github` finds `GitHub`. */
function spellings(word: string): string[] {
  const parts = word.split(HUMP)
  return (parts.length > 1 ? [word, ...parts] : parts).map((part) => part.toLowerCase())
}

/** Overlapping pairs of characters stand in for words, with no dictionary. Pairs of hiragana are mostly grammar. */
function pairs(run: string): string[] {
  const characters = [...run]
  if (characters.length === 1) return HIRAGANA.test(run) ? [] : characters
  const all = characters.slice(1).map((character, index) => characters[index] + character)
  return HIRAGANA.test(run) ? all : all.filter((pair) => !HIRAGANA.test(pair))
}
