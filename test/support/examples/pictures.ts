/** Blocks that show how things are, each held against the real thing. */
import { readdirSync, readFileSync } from 'node:fs'
import { join, relative, resolve } from 'node:path'
import picomatch from 'picomatch'
import { expect } from 'vitest'
import { projectFolder } from '../../../src/node/session-store'
import { json, write } from '../built-ins'
import { call, play, startChat } from '../chat'
import { runCli, startTerminal } from '../cli'
import { tempProject } from '../files'
import { exec } from '../library'
import { MODEL } from '../mock-model'
import { create, gitProject } from '../orchestrator'
import { serveShares } from '../share'
import { team } from '../team'
import { META } from '../workflow'

const SUITE = {
  'src/cart.js': "exports.total = (cents) => require('node:assert').equal(cents, 1200)",
  'test.js': `Error.stackTraceLimit = 6
for (let n = 0; n < 294; n++) {
  try {
    require('./src/cart').total(n === 170 ? 1043 : 1200)
    console.log('  ✓ cart > adds item ' + n)
  } catch ({ stack }) {
    console.log('  ✗ cart > rounds the total\\n    ' + stack)
  }
}
console.log('Tests: 1 failed, 293 passed')`,
}

export async function commandOutput({ text }) {
  const chat = await play(SUITE, [call('bash', { command: 'node test.js' })])
  const told = chat.results()[0].replaceAll(`${chat.root}/`, '')
  expect(told.replace(/\S+output-\w+/, /…\/output-\w+/.exec(text)[0])).toBe(text)
}

/** The linter must refuse every import between two layers but those that the arrows allow. */
export async function layers({ text }) {
  const rows = text.split('\n').map((row) => row.split(' ← ').map((layer) => layer.split(', ')))
  const names = [...new Set(rows.flat(2))]
  const placeOf = (row, name) => row.findIndex((layer) => layer.includes(name))
  const mayImport = (from, to) => rows.some((row) => placeOf(row, to) >= 0 && placeOf(row, to) < placeOf(row, from))
  const folderOf = (name) => ({ webview: 'webview', features: 'src/features/one' })[name] ?? `src/${name}`
  const pairs = names.flatMap((from) => names.flatMap((to) => (to === from || to === 'webview' ? [] : { from, to })))
  const fileOf = ({ from, to }) => `${folderOf(from)}/${to}.ts`
  const probes = pairs.map((pair) => [
    fileOf(pair),
    `import '${relative(folderOf(pair.from), folderOf(pair.to))}/module'`,
  ])
  const { root } = tempProject({ ...Object.fromEntries(probes), 'biome.json': readFileSync('biome.json') })
  const lint = [
    'lint',
    '--vcs-enabled=false',
    '--only=noRestrictedImports',
    '--reporter=github',
    '--max-diagnostics=none',
  ]
  const { stdout } = await exec(resolve('node_modules/.bin/biome'), lint, { cwd: root }).catch((failure) => failure)
  const allowed = pairs.map(fileOf).filter((file) => !stdout.includes(file))
  expect(allowed).toEqual(pairs.filter(({ from, to }) => mayImport(from, to)).map(fileOf))
}

/** One chat does all that leaves something behind. The map must name all of it, and nothing else. */
export async function folderMap({ text }) {
  const project = gitProject({ '.tiller/workflows/job.js': `${META}await save('notes.md', 'Kept.')` })
  const folder = projectFolder(project.home, project.root)
  const stored = new Set()
  function look(step) {
    for (const path of readdirSync(folder, { recursive: true })) stored.add(path)
    return step
  }
  const propose = call('tool', { name: 'propose', arguments: { document: '# Count' } })
  const { script } = team({
    Begin: [
      ...[write('a.txt', 'a'), call('bash', { command: 'seq 30000 | node -e "process.stdin.pipe(process.stdout)"' })],
      ...[call('memory', { action: 'save', text: 'Use pnpm.' }), 'Done.', propose, propose],
      ...[create('Alpha'), 'Started.', 'Finished.'],
      json({ add: [], remove: [] }),
    ],
    Alpha: [() => look('Done.')],
  })
  const chat = await startChat({
    ...{ project, script },
    settings: { experimental: { orchestrator: true }, shareUrl: (await serveShares()).url },
    answer: ({ grants }) => ({ kind: 'allow', grants }),
  })
  for (const mode of ['build', 'plan', 'compose', 'orchestrator']) {
    chat.session.send({ type: 'configure', mode })
    await chat.say('Begin')
    await chat.session.children.settled()
  }
  chat.session.send({ type: 'configure', mode: 'build' })
  for (const command of ['/job', '/dream', '/share --yes', '/unshare']) look(await chat.say(command))
  const cli = await startTerminal(project, ['--base-url', chat.mock.baseUrl, '-m', MODEL])
  cli.type('quit\r')
  look(await Promise.all([cli.exited, runCli(project, ['sessions', 'Begin'])]))

  const [top, ...rows] = text.split('\n').map((row) => row.replace(/(?<=\S) {2}.*/, ''))
  const globOf = (name) => name.replace(/\b(NAME|HASH|ID|RUN|N)\b/g, '*').replace(/\/$/, '')
  expect(picomatch.isMatch(join('~/.tiller', relative(project.home, folder)), globOf(top))).toBe(true)
  const parent = rows.findLast((row) => /^ {2}\S/.test(row)).trim()
  const paths = rows.flatMap((row) =>
    row
      .trim()
      .split(', ')
      .map((name) => (/^ {4}/.test(row) ? parent + name : name)),
  )
  expect(paths.filter((path) => ![...stored].some((each) => picomatch.isMatch(each, globOf(path))))).toEqual([])
  // What is in a folder that the map does not open is its own affair.
  const covering = paths.flatMap((path) =>
    path.endsWith('/') && path !== parent ? [globOf(path), `${globOf(path)}/**`] : globOf(path),
  )
  const isNamed = picomatch([...covering, ...paths.map((path) => globOf(join(path, '..')))], { dot: true })
  expect([...stored].filter((path) => !isNamed(path))).toEqual([])
}
