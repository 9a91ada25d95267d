// What `import 'tiller'` loads: a small ES module, and its types. The engine behind it is dist/library.js.
import { execFile } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { promisify } from 'node:util'
import { build } from 'esbuild'

/** @type {import('esbuild').Plugin} */
const engine = {
  name: 'engine',
  setup: (builder) => builder.onResolve({ filter: /^\.\/chat$/ }, () => ({ path: '../library.js', external: true })),
}

export async function buildLibrary() {
  await Promise.all([
    build({
      ...{ entryPoints: ['src/index.ts'], outfile: 'dist/library/index.mjs', plugins: [engine] },
      ...{ bundle: true, format: 'esm', platform: 'node', target: 'node20', logLevel: 'warning' },
    }),
    promisify(execFile)(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.types.json']),
  ])
  // The declarations import one another without extensions, which Node's rules allow only outside an ES module.
  writeFileSync('dist/library/index.d.mts', "export * from './types/index.js'\n")
}
