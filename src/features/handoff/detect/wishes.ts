/** What the user has said that makes a suspicious thing a wanted one. A wrong guess here only means a missed pause. */

const TESTS = String.raw`(?:test(?:s|ing)?|checks?|verify(?:ing)?|verification|anything)\b`
const NOT = `(?:don['’]?t|do not|never|no need|needn['’]?t|not necessary|without|no)`
const FILLER = '(?:(?:to|for|need|have|bother|worry|about|with|run|running|the|any|all|unit|npm|of) )*'
const WAIVES = new RegExp(
  [
    String.raw`\b${NOT} ${FILLER}${TESTS}(?! (?:fail|pass|break))`,
    String.raw`(?<!${NOT} )\b(?:skip|ignore|forget) ${FILLER}${TESTS}`,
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

export const wantsRepetition = (message: string): boolean => /\b(?:\d{2,}|hundred) (?:times|copies)\b/i.test(message)
