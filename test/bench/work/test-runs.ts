/** 300 coloured lines in the style of a verbose test runner, with one failure in the middle. */
import { stripVTControlCharacters } from 'node:util'
import { AREAS } from './sources'

const paint = (code, text) => `\x1b[${code}m${text}\x1b[0m`

const VERBS = ['keeps', 'rejects', 'sorts', 'merges', 'saves', 'skips', 'limits']
const THINGS = ['empty carts', 'expired coupons', 'partial refunds', 'old records', 'heavy parcels', 'unknown regions']

export const failureMessage = (run) => `expected ${1040 + run} to equal 1200`

const failure = (run) => [
  `  ${paint(31, '✗')} ${paint(1, 'billing > rounds the invoice total')}`,
  paint(31, `    AssertionError: ${failureMessage(run)}`),
  paint(32, '    + expected: 1200'),
  paint(31, `    - actual:   ${1040 + run}`),
  paint(2, '    at roundTotal (src/billing/service.js:42:11)'),
  paint(2, '    at test/billing.test.js:88:5'),
]

const summary = () => [`Tests: ${paint(31, '1 failed')}, ${paint(32, '293 passed')}, 294 total`]

/** The failure and the totals alone, without colour. */
export const quietRun = (run) => stripVTControlCharacters([...failure(run), ...summary()].join('\n'))

export function noisyRun(run) {
  const passed = Array.from({ length: 293 }, (_, i) => {
    const name = `${AREAS[Math.floor(i / 37)]} > ${VERBS[i % 7]} ${THINGS[i % 6]}`
    return `  ${paint(32, '✓')} ${name} ${paint(2, `(${((i * 7 + run * 13) % 41) + 1} ms)`)}`
  })
  return [...passed.slice(0, 170), ...failure(run), ...passed.slice(170), ...summary(), ''].join('\n')
}
