import { cpSync, rmSync } from 'node:fs'
import { isBuiltin } from 'node:module'
import { build } from 'esbuild'
import { WEBVIEW_OPTIONS } from './scripts/webview-options.mjs'

const common = { bundle: true, minify: true, logLevel: 'warning', outdir: 'dist' }
const node = {
  ...common,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  loader: { '.md': 'text' },
  supported: { 'dynamic-import': false },
  external: ['vscode', '@vscode/ripgrep'],
}

// esbuild splits only ES modules, which are slower to start. So each package that is loaded
// with import() becomes a CommonJS chunk of its own, which the extension and the CLI share.
const chunks = {}
const lazyPackages = {
  name: 'lazy-packages',
  setup: (builder) =>
    builder.onResolve({ filter: /^[^.]/ }, ({ kind, path }) => {
      if (kind !== 'dynamic-import' || isBuiltin(path) || node.external.includes(path)) return
      const chunk = `chunks/${path.replace('@', '').replaceAll('/', '-')}`
      chunks[chunk] = path
      return { path: `./${chunk}.js`, external: true }
    }),
}

async function buildHosts() {
  const entryPoints = {
    extension: 'src/vscode/extension.ts',
    cli: 'src/cli/main.ts',
    'workflow-worker': 'src/features/workflows/sandbox/worker.ts',
    'web-worker': 'src/features/web/worker.ts',
  }
  await build({ ...node, entryPoints, plugins: [lazyPackages] })
  await build({ ...node, entryPoints: chunks })
}

const buildWebview = () => build({ ...common, ...WEBVIEW_OPTIONS })

rmSync('dist', { recursive: true, force: true })
await Promise.all([buildHosts(), buildWebview()])
for (const folder of ['sample', 'skills', 'workflows']) cpSync(`media/${folder}`, `dist/${folder}`, { recursive: true })
