/** What line numbers add to a read. */
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'vitest'
import { percent, report, sum, whole } from './support/figures'
import { countTokens } from './support/ledger'
import { runAgent } from './support/run-agent'

/** Other people's code, at the versions that the lock file pins. */
const FOLDERS = ['picomatch/lib', 'tape/lib', 'preact/src', 'preact/src/diff', 'zod/src/v4/core']
/** Small enough for one read to show whole. */
const MAX_BYTES = 16_000

function realSources() {
  const paths = FOLDERS.flatMap((folder) => readdirSync(join('node_modules', folder)).map((name) => join(folder, name)))
  return paths
    .filter((path) => /\.[jt]s$/.test(path))
    .map((path) => [path, readFileSync(join('node_modules', path), 'utf8').trimEnd()])
    .filter(([, text]) => Buffer.byteLength(text) <= MAX_BYTES)
}

const numbered = (every) => (text) =>
  text
    .split('\n')
    .map((line, index) => (index === 0 || (index + 1) % every === 0 ? `${index + 1}→${line}` : line))
    .join('\n')

test('reads', async () => {
  const sources = realSources()
  const texts = sources.map(([, text]) => text)
  const { steps } = await runAgent({
    prompt: 'Read these.',
    files: Object.fromEntries(sources),
    steps: sources.map(([path, text]) => ({ kind: 'read', path, evidence: [text.split('\n').at(-1)] })),
    answer: 'Done.',
    expected: {},
  })
  const bare = sum(texts.map(countTokens))
  const row = (label, reads) => [label, percent(sum(reads.map(countTokens)) / bare - 1)]
  const results = steps.map(({ result }) => result)
  report(
    'reads',
    [
      ['Numbers', 'Tokens added'],
      row('On every line', texts.map(numbered(1))),
      row('On every fifth', texts.map(numbered(5))),
      row('On every tenth', texts.map(numbered(10))),
      row('As `read_file` returned them', results),
    ],
    `${texts.length} files, of ${whole(bare)} tokens without numbers.`,
  )
})
