import { mkdirSync, renameSync } from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { isSecretPath } from '../../../src/core/policy/secrets'
import { tempProject } from '../../support/files'
import { ordinaryProject, policyFor, projectWithSecrets } from './judge'

test.each([
  ['npm test -- --watch', ['npm test *']],
  ['git add -A && git commit -m "Fix it" && git status', ['git add *', 'git commit *']],
  ['timeout 60 npm run build 2>&1 | tail', ['npm run build *']],
  ['npx vitest run', ['npx vitest *']],
  ['python3 -m pytest -q', ['python3 -m pytest *']],
  ['node --test', ['node --test']],
  ['bash build.sh', ['bash build.sh *']],
  ['rm -rf dist', ['rm -rf dist']],
  ['git push origin main', ['git push origin main']],
  ['npm test > out.log', ['./out.log', 'npm test *']],
  ['npm test && $NEXT', undefined],
  ['PATH=. npm test', undefined],
  ['touch .git/x', undefined],
])('%s proposes %j, which settles it', async (text, patterns) => {
  const project = ordinaryProject()
  const { grants } = await policyFor(project).command(text)
  expect(grants?.map(({ pattern }) => pattern)).toEqual(patterns)
  expect((await policyFor(project, { grants }).command(text)).kind).toBe(patterns ? 'allow' : 'ask')
})

test.each([
  [{ bash: { '*': 'deny', 'npm *': 'allow' } }, 'npm test', 'allow'],
  [{ bash: { 'npm *': 'allow', '*': 'deny' } }, 'npm test', 'deny'],
  [{ bash: { 'npm test *': 'allow' } }, 'npm testify', 'ask'],
  [{ bash: { 'npm test *': 'allow' } }, 'cd .. && npm test', 'ask'],
  [{ bash: { 'git commit *': 'allow' } }, 'git commit -m "$(cat <<\'E\'\nFix\nE\n)"', 'allow'],
  [{ bash: { 'git push *': 'deny' } }, 'env /usr/bin/git -C . "push"', 'deny'],
  [{ bash: { 'ls *': 'ask' } }, 'ls', 'ask'],
  [{ bash: 'allow' }, 'rg --pre ./x a', 'ask'],
  [{ bash: 'allow' }, 'cat .env', 'ask'],
  [{ bash: 'allow', edit: 'allow' }, 'rm -rf ~', 'deny'],
  [{ bash: 'allow', edit: { 'src/a.ts': 'deny' } }, 'rm -r src', 'deny'],
  [{ read: { 'b.ts': 'deny' } }, 'grep -r x src', 'deny'],
  [{ read: { '.env': 'allow' } }, 'cat .env', 'allow'],
])('under %j, %s is judged %s', async (permission, text, kind) => {
  expect((await policyFor(projectWithSecrets(), { permission }).command(text)).kind).toBe(kind)
})

test('under PowerShell a rule allows only a simple single command', async () => {
  const policy = policyFor(tempProject(), { permission: { bash: { 'npm test*': 'allow' } } })
  const judge = async (text) => (await policy.command(text, 'powershell')).kind
  expect(await Promise.all(['npm test', 'npm test; x', 'npm test $(x)'].map(judge))).toEqual(['allow', 'ask', 'ask'])
})

test.each([
  ['src/a.ts', 'ask allow allow'],
  ['.github/workflows/ci.yml', 'ask ask allow'],
  ['.vscode/tasks.json', 'ask ask allow'],
  ['.vscode/settings.json', 'ask ask ask'],
  ['.Tiller/config.jsonc', 'ask ask ask'],
  ['../home/config.jsonc', 'ask ask ask'],
  ['.git/config', 'ask ask ask'],
  ['notes.txt', 'ask ask ask'],
  ['up/new.txt', 'ask ask ask'],
])('a write to %s is judged %s, and a broad rule lifts no guard', async (path, expected) => {
  const project = projectWithSecrets()
  const judge = async (options) => (await policyFor(project, options).write(path)).kind
  const kinds = await Promise.all(['askBeforeEdits', 'standard', 'allowAll'].map((level) => judge({ level })))
  expect(kinds.join(' ')).toBe(expected)
  expect(await judge({ permission: { edit: 'allow' } })).toBe(kinds[1])
})

test("of Tiller's home, only this chat's output is read unasked", async () => {
  const { read } = policyFor(tempProject())
  const verdicts = await Promise.all(
    ['chat/output-1a.txt', 'chat/log.jsonl', 'other/output-1a.txt'].map((name) => read(`../home/${name}`)),
  )
  expect(verdicts.map(({ kind }) => kind)).toEqual(['allow', 'ask', 'ask'])
})

test('a rule holds in each open folder', async () => {
  const project = tempProject({ '../second/docs/a.md': '' })
  const roots = [project.root, project.path('../second')]
  const { write } = policyFor(project, { roots, permission: { edit: { 'docs/**': 'deny' } } })
  expect([(await write('../second/docs/a.md')).kind, (await write('../second/a.md')).kind]).toEqual(['deny', 'allow'])
})

test('allowAll lets a command, but no tool, write to a temporary folder', async () => {
  const project = tempProject()
  mkdirSync(project.path('../scratch'))
  vi.stubEnv('TMPDIR', project.path('../scratch'))
  onTestFinished(() => void vi.unstubAllEnvs())
  const { command, write } = policyFor(project, { level: 'allowAll' })
  expect([(await command('ls > ../scratch/x')).kind, (await write('../scratch/x')).kind]).toEqual(['allow', 'ask'])
})

test('a lock that spares readers denies all else, at any level', async () => {
  const { command, write } = policyFor(tempProject(), { level: 'allowAll', lock: { reason: 'No.', readers: true } })
  const verdicts = await Promise.all([command('ls'), command('ls > x'), command('make'), write('x')])
  expect(verdicts.map(({ kind }) => kind)).toEqual(['allow', 'deny', 'deny', 'deny'])
})

test('secrets are told by name', () => {
  const secrets = [
    '.env',
    'a/.env.local',
    '.envrc',
    'prod.env',
    'C:\\a\\.ENV.',
    'id_rsa',
    'a/b.pem',
    '/h/.aws/credentials',
  ]
  const others = ['.env.example', 'id_rsa.pub', 'env.ts', '.env/lib/os.py', 'src/key.ts', 'cacert.pem', '.environment']
  expect([...secrets, ...others].filter(isSecretPath)).toEqual(secrets)
})

test("a rule can allow the home folder's .npmrc by name", async () => {
  const policy = policyFor(tempProject(), { permission: { read: { '~/.npmrc': 'allow' } } })
  expect((await policy.command('cat ~/.npmrc')).kind).toBe('allow')
})

test('the history of some lines asks if their file was once a secret', async () => {
  const project = tempProject({ 'prod.env': 'A=dummy\n' })
  project.commit()
  renameSync(project.path('prod.env'), project.path('plain.txt'))
  project.commit()
  expect((await policyFor(project).command('git log -L1,1:plain.txt')).kind).toBe('ask')
})

test.each([
  ['grep -r x certs', 'ask'],
  ["find . -name '*.key' | xargs cat", 'ask'],
  ["find src -name '*.ts' | xargs cat; cat src/**/*.ts", 'allow'],
])('when its walk is paused at every step, %s is still judged %s', async (text, kind) => {
  const policy = policyFor(projectWithSecrets())
  let now = 0
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 100))
  onTestFinished(() => clock.mockRestore())
  expect((await policy.command(text)).kind).toBe(kind)
})
