/** The npm package as people install it. Both routes start from a copy of the working tree, committed or not. */
import { cpSync, readdirSync, readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { listFiles, PackageManager } from '@vscode/vsce'
import { expect, onTestFinished, test, vi } from 'vitest'
import manifest from '../../package.json'
import { commandsOf, tokensOf } from '../support/docs'
import { tempProject } from '../support/files'
import { atMock, exec, runModule } from '../support/library'
import { call, startMockModel } from '../support/mock-model'

// An install from git fetches the build's tools, and clearing up after it takes a while too.
vi.setConfig({ testTimeout: 300_000, hookTimeout: 120_000 })

/** With the user's own cache and registry, but not what an `npm test` around this says of its project. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(config_local|package)/.test(name)),
)
const npm = (cwd, ...args) =>
  exec('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], {
    cwd,
    env,
    shell: process.platform === 'win32',
  })

function copyOfSources() {
  const source = tempProject()
  source.git('init', '-q')
  // .gitignore misses a node_modules that is a link, and npm would install through it, into the checkout's own.
  const excluded = ['--exclude-standard', '--exclude=/test', '--exclude=node_modules']
  const files = source.git('--work-tree', resolve('.'), 'ls-files', '-zo', ...excluded)
  for (const file of files.split('\0').filter(Boolean)) cpSync(file, source.path(file), { dereference: true })
  expect(readdirSync(source.root)).not.toContain('node_modules')
  return source
}

/**
 * npm installs every devDependency before it builds from git, and most of that time goes on these. Whatever runs this
 * test has installed them from the same lock file, and a build that needed one would fail here.
 */
const NOT_FOR_THE_BUILD =
  /^(@biomejs|@playwright|@lydell|@xterm|@vscode\/vsce|@modelcontextprotocol\/(conformance|server)|acpx|axe-core|fast-check|gpt-tokenizer|oidc-provider|selfsigned|tape|vitest)/

/** What stands for each of the docs' placeholders. */
const ROUTES = {
  async [`/path/to/tiller-${manifest.version}.tgz`](source) {
    // The route through git covers the build.
    cpSync('dist', source.path('dist'), { recursive: true })
    const { stdout } = await npm(source.root, 'pack', '--ignore-scripts')
    return source.path(stdout.trim())
  },
  'git+file:///path/to/tiller'(source) {
    const devDependencies = Object.entries(manifest.devDependencies).filter(([name]) => !NOT_FOR_THE_BUILD.test(name))
    source.write({
      'package.json': JSON.stringify({ ...manifest, devDependencies: Object.fromEntries(devDependencies) }),
    })
    source.commit()
    return `git+${pathToFileURL(source.root)}`
  },
}

const examples = (language) => tokensOf('docs/library.md', 'code').filter(({ lang }) => lang === language)

const CONSUMER = `import { Agent, type AgentEvent, LLM, StuckError } from 'tiller'
const chat: AsyncGenerator<AgentEvent, string> = new Agent({ llm: new LLM({ model: 'm' }) }).chat('Go.')
const brief = (error: unknown): string | false => error instanceof StuckError && error.brief
// @ts-expect-error Only some events have a delta.
for await (const event of chat) event.delta
`

const INSTALLS = examples('sh')
  .flatMap(commandsOf)
  .map(([line]) => line.split(' '))

test('the docs give both routes', () =>
  expect(INSTALLS.toSorted()).toEqual(Object.keys(ROUTES).map((route) => ['npm', 'install', route])))

test.each(Object.keys(ROUTES))('installed from %s, it runs and type-checks', async (route) => {
  const compilerOptions = {
    strict: true,
    module: 'nodenext',
    noEmit: true,
    types: [],
    exactOptionalPropertyTypes: true,
  }
  const app = tempProject({
    'package.json': '{ "type": "module" }',
    'tsconfig.json': JSON.stringify({ compilerOptions }),
    'consumer.ts': CONSUMER,
    ...Object.fromEntries(examples('ts').map(({ text }, index) => [`example-${index}.ts`, text])),
    'notes.txt': 'TODO: water the plants',
  })
  await npm(app.root, 'install', await ROUTES[route](copyOfSources()))

  const mock = await startMockModel([call('grep', { pattern: 'TODO', path: 'notes.txt' }), 'One TODO.'])
  onTestFinished(mock.close)
  const inApp = { cwd: app.root, env: app.env }
  const [demo, example] = await Promise.all([
    exec(app.path('node_modules/.bin/tiller'), ['--demo'], { ...inApp, shell: process.platform === 'win32' }),
    runModule(app, atMock(examples('js')[0].text, mock)),
    exec(process.execPath, [resolve('node_modules/typescript/bin/tsc')], inApp),
  ])
  expect(demo.stderr).toContain('Checks passed')
  expect(example.stdout).toBe('One TODO.')
  expect(mock.requests[1].messages.at(-1).content).toContain('water the plants')

  const installed = Object.keys(JSON.parse(app.read('node_modules/.package-lock.json')).packages)
  expect(installed.filter((path) => !path.includes('@vscode/ripgrep'))).toEqual(['node_modules/tiller'])
  expect(readdirSync(app.path('node_modules/tiller')).sort()).toEqual(['LICENSE', 'README.md', 'dist', 'package.json'])
  const files = readdirSync(app.path('node_modules/tiller/dist'), { recursive: true })
  expect(files.filter((file) => /^(webview|extension|part-app-)|\.node$/.test(file))).toEqual([])
  expect(files).toEqual(expect.arrayContaining(['NOTICES.txt', 'workflow-worker.js', 'web-worker.js', 'skills']))
})

test('the extension has all of dist/ but the library, and the licences of what is bundled', async () => {
  const packaged = await listFiles({ packageManager: PackageManager.None })
  const left = readdirSync('dist').filter((name) => !packaged.some((file) => `${file}/`.startsWith(`dist/${name}/`)))
  expect(left.sort()).toEqual(['.npmignore', 'library', 'library.js'])
  const notices = readFileSync('dist/NOTICES.txt', 'utf8')
  for (const name of ['zod', 'preact', 'openai', '@vscode/codicons'])
    expect(notices).toContain(readFileSync(`node_modules/${name}/LICENSE`, 'utf8').trim())
})

// Using `z` as a value brings in all of Zod, with its translations: 350 KB more at each start.
test('only the parts of Zod that are used are bundled', () => {
  const code = readdirSync('dist').flatMap((name) => (name.endsWith('.js') ? readFileSync(`dist/${name}`, 'utf8') : []))
  const having = (text) => code.filter((each) => each.includes(text)).length
  expect(having('Invalid input: expected')).toBeGreaterThan(0)
  expect(having('Ongeldige invoer')).toBe(0)
})
