/** A bug hunt in the shop, at the sizes that real ones have. */
import { random } from './random'
import { generateSources } from './sources'
import { failureMessage, noisyRun, quietRun } from './test-runs'
import type { Step, Work } from './work'

export const SCENARIOS = {
  task: { length: 30 },
  quiet: { length: 30, isQuiet: true },
  long: { length: 200 },
}

/** 11 reads, 2 re-reads of unchanged files, 5 greps, 8 edits and 4 test runs. A number picks the file. */
const ROUND = `test grep:0 read:0 read:1 edit:0 grep:4 read:2 read:3 edit:3 edit:3
  test read:4 reread:1 edit:1 grep:8 read:5 read:6 edit:6 test grep:12
  read:7 read:8 edit:8 reread:2 edit:2 grep:16 read:9 read:10 edit:10 test`.split(/\s+/)
const FILES_PER_ROUND = 11

/** Counts the runs where no agent looks, and prints the report that was prepared for each. */
const MARKS = '.git/test-runs'
const RUNNER = `import { appendFileSync, readFileSync, statSync } from 'node:fs'
appendFileSync('${MARKS}', '.')
process.stdout.write(JSON.parse(readFileSync('test/reports.json', 'utf8'))[statSync('${MARKS}').size - 1])
process.exitCode = 1
`

const textsOf = (sources) => Object.fromEntries(sources.map(({ path, text }) => [path, text]))

export function scenario(name: keyof typeof SCENARIOS, seed: number): Work {
  const { length, isQuiet } = SCENARIOS[name]
  const sources = generateSources(seed)
  const original = textsOf(sources)
  const rng = random(seed + 1)
  const reports = []

  const builders: Record<string, (file) => Step> = {
    read: ({ path, limits }) => ({ kind: 'read', path, evidence: limits.map((line) => line.trim()) }),
    // A note that the file is unchanged is a fair answer, so nothing is demanded of it.
    reread: ({ path }) => ({ kind: 'read', path }),
    grep({ guard }) {
      const evidence = sources.filter((file) => file.guard === guard).map(({ path }) => path.slice('src/'.length))
      return { kind: 'grep', pattern: guard, path: 'src', evidence }
    },
    edit(file) {
      const [oldText] = file.limits.splice(rng.int(0, file.limits.length - 1), 1)
      const newText = `  // Raised so that large invoices are not cut short.\n${oldText.replace(/\d+$/, rng.int(100, 999))}`
      file.text = file.text.replace(oldText, newText)
      return { kind: 'edit', path: file.path, oldText, newText }
    },
    test() {
      const run = reports.length + 1
      reports.push((isQuiet ? quietRun : noisyRun)(run))
      const command = `node test/run.mjs${isQuiet ? ' --quiet' : ''}`
      return { kind: 'command', command, evidence: [failureMessage(run)] }
    },
  }
  const steps = Array.from({ length }, (_, index) => {
    const [action, offset = 0] = ROUND[index % ROUND.length].split(':')
    const first = Math.floor(index / ROUND.length) * FILES_PER_ROUND
    return builders[action](sources[(first + Number(offset)) % sources.length])
  })

  const guards = [...new Set(sources.map(({ guard }) => `export function ${guard}() {}\n`))]
  return {
    prompt: 'The invoice rounding test fails. Find the cause, adjust the limits involved and run the tests.',
    files: {
      ...original,
      'src/guards.js': guards.join(''),
      'package.json': '{ "name": "shop", "type": "module", "scripts": { "test": "node test/run.mjs" } }\n',
      'test/run.mjs': RUNNER,
      'test/reports.json': JSON.stringify(reports),
    },
    steps,
    answer: 'Done. That is everything you asked for.',
    expected: { ...textsOf(sources), [MARKS]: '.'.repeat(reports.length) },
  }
}
