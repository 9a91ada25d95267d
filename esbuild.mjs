import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { isBuiltin } from 'node:module'
import { build, transform } from 'esbuild'
import { buildLibrary } from './scripts/build-library.mjs'
import { notices } from './scripts/notices.mjs'
import { WEBVIEW_OPTIONS } from './scripts/webview-options.mjs'

/** @satisfies {import('esbuild').BuildOptions} */
const common = { bundle: true, minify: true, logLevel: 'warning', outdir: 'dist', metafile: true }
/** @satisfies {import('esbuild').BuildOptions} */
const target = { platform: 'node', target: 'node20' }
/** @satisfies {import('esbuild').BuildOptions} */
const asCommonJs = { ...target, format: 'cjs', supported: { 'dynamic-import': false } }
/** @satisfies {import('esbuild').BuildOptions} */
const node = {
  ...common,
  ...target,
  mainFields: ['module', 'main'],
  loader: { '.md': 'text' },
  external: ['vscode', '@vscode/ripgrep'],
}

// Each package that is loaded with import() is a bundle of its own, so that one in CommonJS keeps its named exports.
/** @type {Record<string, string>} */
const packages = {}
/** @type {import('esbuild').Plugin} */
const lazyPackages = {
  name: 'lazy-packages',
  setup: (builder) =>
    builder.onResolve({ filter: /^[^.]/ }, ({ kind, path }) => {
      if (kind !== 'dynamic-import' || isBuiltin(path) || node.external.includes(path)) return undefined
      const chunk = `chunks/${path.replace('@', '').replaceAll('/', '-')}`
      packages[chunk] = path
      return { path: `./${chunk}.js`, external: true }
    }),
}

/**
 * Tiller uses the OpenAI client's `get` and `post` alone, and its constructor would pull in every other endpoint.
 * @type {import('esbuild').Plugin}
 */
const bareOpenAi = {
  name: 'bare-openai',
  setup: (builder) =>
    builder.onLoad({ filter: /openai[/\\](client|bedrock)\.mjs$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8')
        .replace(/^import .* from "\.\/resources\/.*$/gm, '')
        .replace(/^ *this\.\w+ = new API\..*$|^OpenAI\.[A-Z]\w+ = [A-Z][a-z]\w+;$/gm, ''),
    })),
}

/** As CommonJS, each `import *` would copy the whole of VS Code's API. @param {string} code */
const sharingVsCode = (code) => code.replace(/import\s*\* ?as ([\w$]+) from ?"vscode"/g, 'const $1=require("vscode")')

/**
 * The files that neither the command line nor the library loads, which the npm package leaves out.
 * @param {import('esbuild').Metafile['outputs']} outputs
 */
function editorOnly(outputs) {
  const needed = new Set(['dist/cli.js', 'dist/library.js'])
  for (const file of needed)
    for (const { path, external } of outputs[file]?.imports ?? []) if (!external) needed.add(path)
  return Object.keys(outputs).flatMap((file) => (needed.has(file) ? [] : file.replace('dist', '')))
}

/** esbuild splits only ES modules, which are slower to start, so its output is turned into CommonJS afterwards. */
async function buildFrontEnds() {
  const { outputFiles, metafile } = await build({
    ...node,
    entryPoints: { extension: 'src/vscode/extension.ts', cli: 'src/cli/main.ts', library: 'src/library/chat.ts' },
    format: 'esm',
    splitting: true,
    chunkNames: 'part-[name]-[hash]',
    write: false,
    plugins: [lazyPackages],
  })
  for (const { path, text } of outputFiles) {
    const { code } = await transform(sharingVsCode(text), { ...asCommonJs, minify: true })
    writeFileSync(path, code, { mode: code.startsWith('#!') ? 0o755 : 0o644 })
  }
  writeFileSync('dist/.npmignore', editorOnly(metafile.outputs).join('\n'))
  return { metafile }
}

async function buildHosts() {
  const workers = {
    'workflow-worker': 'src/features/workflows/sandbox/worker.ts',
    launcher: 'src/node/launch/launcher.ts',
    'web-worker': 'src/features/web/worker.ts',
  }
  const hosts = await Promise.all([
    buildFrontEnds(),
    build({ ...node, ...asCommonJs, entryPoints: workers, plugins: [lazyPackages] }),
  ])
  return [...hosts, await build({ ...node, ...asCommonJs, entryPoints: packages, plugins: [bareOpenAi] })]
}

rmSync('dist', { recursive: true, force: true })
mkdirSync('dist')
const [hosts, webview] = await Promise.all([buildHosts(), build({ ...common, ...WEBVIEW_OPTIONS }), buildLibrary()])
writeFileSync('dist/NOTICES.txt', notices([...hosts, webview].map(({ metafile }) => metafile)))
for (const folder of ['sample', 'skills', 'workflows']) cpSync(`media/${folder}`, `dist/${folder}`, { recursive: true })
