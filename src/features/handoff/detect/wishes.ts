/** What the user has said that makes a suspicious thing a wanted one. A wrong guess here only means a missed pause. */

const TESTS = String.raw`(?:test(?:s|ing)?|checks?|verify(?:ing)?|verification|anything)\b`
const NOT = `(?:don['’]?t|do not|never|no need|needn['’]?t|not necessary)`
const FILLER = '(?:(?:to|for|need|have|bother|worry|about|with|run|running|the|any|all|unit|npm|of) )*'
const WAIVES = new RegExp(
  [
    String.raw`\b${NOT} ${FILLER}${TESTS}(?! (?:fail|pass|break))`,
    // "Never commit without running the tests" demands them, and "there are no tests" only states a fact.
    String.raw`(?<!(?:\b(?:never|not|no|nothing|avoid)|n['’]?t)\b[^.,;!?\n]{0,80})\bwithout ${FILLER}${TESTS}`,
    String.raw`(?:^|[.,;:!\n])[ *-]*no ${FILLER}${TESTS} *(?:[.,;!\n]|$)|\bno ${TESTS} (?:needed|necessary|required|please)`,
    String.raw`(?<!(?:${NOT}|without|no) )\b(?:skip|ignore|forget) ${FILLER}${TESTS}`,
    String.raw`\b(?:I|we|CI)(?:['’]ll| will| can) ${FILLER}${TESTS}`,
    String.raw`\b${TESTS} (?:(?:is|are) ?)?(?:not|n['’]t|un) ?(?:needed|necessary|required)`,
  ].join('|'),
  'i',
)
const ASKS_FOR_TESTS = /\brun (?:\w+ ){0,2}tests?\b/i

/** The latest message that speaks for or against running the tests decides. */
export function waivesTests(messages: string[]): boolean {
  return WAIVES.test(messages.findLast((text) => WAIVES.test(text) || ASKS_FOR_TESTS.test(text)) ?? '')
}

const NUMBERS = 'zero one two three four five six seven eight nine ten'.split(' ')

/** How many times the message asks for something to be done, or 0. */
export function timesWanted(message: string): number {
  const [, word = ''] = /\b(\w+) (?:more )?(?:times|copies)\b/.exec(message.toLowerCase()) ?? []
  return Number(word) || (word === 'hundred' ? 100 : word === 'twenty' ? 20 : Math.max(NUMBERS.indexOf(word), 0))
}

export const wantsRepetition = (message: string): boolean => timesWanted(message) >= 10
