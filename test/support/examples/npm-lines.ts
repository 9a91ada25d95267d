/** The `npm` lines of the docs. None can run among the engine's tests, so each says why, and where it runs instead. */
import { chmodSync, existsSync, readFileSync } from 'node:fs'
import { delimiter } from 'node:path'
import { expect } from 'vitest'
import manifest from '../../../package.json'
import { tempProject } from '../files'
import { exec } from '../library'

const stepsOf = (script) => manifest.scripts[script].split(' && ')

export const NPM_LINES = [
  // It is what runs this test.
  [/^npm test$/, () => expect(manifest.scripts.test).toMatch(/lint && vitest run .* && playwright test .*e2e/)],
  // It would replace dist/ under the other tests. `npm test` begins with it, and test/e2e installs what it writes.
  [
    /^npm run package$/,
    (line) =>
      expect([stepsOf('test')[0], stepsOf('package').at(-1)]).toEqual([line, expect.stringMatching(/tiller.vsix$/)]),
  ],
  // They too would replace dist/, so an end-to-end test runs them.
  [
    /^npm (start|run demo)$/,
    (line) => expect(readFileSync('test/e2e/start.spec.ts', 'utf8')).toContain(`test('${line} `),
  ],
  // It takes many minutes on an idle machine. Its script is run, with an `npx` that only says what it was to run.
  [
    /^npm run bench( -- |$)/,
    async (line) => {
      const { root, env, path } = tempProject({
        npx: '#!/bin/sh\nfor last; do :; done; echo "$last $BENCH_PEERS $BENCH_WRITE"',
      })
      chmodSync(path('npx'), 0o755)
      const args = line.split(' -- ')[1] ?? ''
      const { stdout } = await exec('sh', ['-c', `${stepsOf('bench').at(-1)} ${args}`], {
        env: { ...env, PATH: root + delimiter + env.PATH },
      })
      for (const run of stdout.trimEnd().split('\n')) expect(existsSync(`test/bench/${run.split(' ')[0]}`)).toBe(true)
      for (const word of args.match(/(?<![-\w])\w+/g) ?? []) expect(stdout).toContain(word)
      expect(stdout.includes('peers')).toBe(!args.includes('--no-peers'))
      expect(/ 1$/m.test(stdout)).toBe(args.includes('--write'))
    },
  ],
]
