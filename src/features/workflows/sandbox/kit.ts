/**
 * The plain functions that scripts share, which media/workflows/tiller.d.ts declares as `kit`. Like the prelude it runs
 * inside QuickJS from its own source text, so all that it needs from outside is an argument.
 */
export function kit(escapeMarkdown: (line: string) => string): object {
  const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim()
  /** Typography may differ between a quotation and its source. Words, numbers and their signs may not. */
  const plain = (text: string): string => oneLine(text.replace(/[*_`"“”'‘’]/g, '')).toLowerCase()

  /** A letter or digit, in a script that parts its words with spaces. */
  const letter = String.raw`(?![\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}])[\p{L}\p{M}\p{N}]`
  /** Each matches around a cut, marked by a line break, that falls within a word or parts a number from its sign or digits. */
  const badCuts = [
    String.raw`${letter}(?:\n|[-‐‑]\n|\n[-‐‑])${letter}`,
    String.raw`[-+−–±<>≤≥~≈.\p{Sc}]\n[.\p{Sc}]?\d`,
    String.raw`\d(?:[.,:/–]\n|\n[.,:/–])\d|\d\n[%‰]|\d(?: \n|\n )\d{3}`,
  ]
  let badCut: RegExp | undefined

  function quotedIn(source: string, shortest = 0): (quotation: string) => boolean {
    const whole = plain(source)
    function isCut(at: number): boolean {
      badCut ??= new RegExp(badCuts.join('|'), 'u')
      return badCut.test(`${whole.slice(Math.max(0, at - 3), at)}\n${whole.slice(at, at + 4)}`)
    }
    return (quotation) => {
      const words = plain(quotation)
      if (words.length < shortest) return false
      for (let at = whole.indexOf(words); at >= 0 && at < whole.length; at = whole.indexOf(words, at + 1))
        if (!isCut(at) && !isCut(at + words.length)) return true
      return false
    }
  }

  return {
    object: (properties: object) => ({ type: 'object', properties, required: Object.keys(properties) }),
    listOf: (items: object, limits?: object) => ({ type: 'array', items, ...limits }),
    isText: (value: unknown) => typeof value === 'string' && value.trim() !== '',
    asMarkdown: (text: string) => escapeMarkdown(oneLine(text)),
    asCode: (text: string) => text.trimEnd().replace(/^/gm, '    '),
    quotedIn,
  }
}
