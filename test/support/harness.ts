/** The real Codex and Claude Code CLIs, set up to talk to scripted models. It works under Vitest and Playwright. */
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { CACHE } from '../../scripts/programs.mjs'
import { playClaude, playCodex, startMock } from './harness-mocks'

const CODEX = '0.177.4'
const CLAUDE_CODE = '2.1.358'
const FOLDER = join(CACHE, 'harnesses')
const PACKAGES = join(FOLDER, `codex-${CODEX}-claude-code-${CLAUDE_CODE}`)

/** They are no devDependencies, since they weigh 700 MB, and npm would put them on the PATH of every other test. */
export function installHarnesses() {
  if (existsSync(PACKAGES)) return
  mkdirSync(FOLDER, { recursive: true })
  const staging = mkdtempSync(join(FOLDER, 'staging-'))
  const packages = [`@openai/codex@${CODEX}`, `@anthropic-ai/claude-code@${CLAUDE_CODE}`]
  try {
    execFileSync('npm', ['install', '--prefix', staging, '--ignore-scripts', '--no-audit', '--no-fund', ...packages])
    renameSync(staging, PACKAGES)
  } catch (error) {
    // Another test file may have got there first.
    if (!existsSync(PACKAGES)) throw error
  } finally {
    rmSync(staging, { recursive: true, force: true })
  }
}

/** A PATH on which neither CLI can be found, whatever this computer has. */
export const pathWithoutHarnesses = () =>
  process.env.PATH.split(delimiter)
    .filter((folder) => !['codex', 'claude'].some((name) => existsSync(join(folder, name))))
    .join(delimiter)

const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`

const codexConfig = (origin, signedIn) => `model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
[analytics]
enabled = false
[features]
apps = false
plugins = false
[model_providers.mock]
name = "mock"
base_url = "${origin}/v1"
${signedIn ? 'env_key = "MOCK_KEY"' : 'requires_openai_auth = true'}
wire_api = "responses"
`

/**
 * Put `bin` first on the PATH, or use `PATH`. Each command in it notes how it was started, and then runs the real CLI
 * in an environment of its own. The scripts, described at `startMock`, stay live as `codex.script` and `claude.script`.
 */
export async function startHarnesses({ codex: codexScript = [], claude: claudeScript = [], signedIn = true } = {}) {
  installHarnesses()
  const [codex, claude] = await Promise.all([startMock(playCodex, codexScript), startMock(playClaude, claudeScript)])
  // Codex does not set up its sandbox helpers in a temporary folder.
  const home = mkdtempSync(join(FOLDER, 'home-'))
  const [bin, scratch] = [join(home, 'bin'), join(home, 'tmp')]
  for (const folder of [bin, scratch, join(home, '.codex'), join(home, '.claude')]) mkdirSync(folder, { mode: 0o700 })
  writeFileSync(join(home, '.codex', 'config.toml'), codexConfig(codex.origin, signedIn))

  function install(name, entry, own) {
    const env = { HOME: home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, SHELL: '/bin/bash', ...own }
    const words = [...Object.entries(env).map((pair) => pair.join('=')), process.execPath]
    const note = join(home, `${name}.started`)
    const script = `#!/bin/sh
{ echo $$; echo "$*"; env; } > ${quote(note)}
exec env -i ${[...words, join(PACKAGES, 'node_modules', entry)].map(quote).join(' ')} "$@"
`
    writeFileSync(join(bin, name), script, { mode: 0o755 })
    return () => {
      const [pid, args, ...variables] = readFileSync(note, 'utf8').split('\n')
      return { pid: Number(pid), args, env: variables.join('\n') }
    }
  }

  const codexStart = install('codex', '@openai/codex/bin/codex.js', signedIn ? { MOCK_KEY: 'dummy' } : {})
  const claudeStart = install('claude', '@anthropic-ai/claude-code/cli-wrapper.cjs', {
    ...(signedIn && { ANTHROPIC_API_KEY: 'dummy' }),
    ANTHROPIC_BASE_URL: claude.origin,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    CLAUDE_CODE_TMPDIR: scratch,
    XDG_RUNTIME_DIR: scratch,
  })

  return {
    bin,
    home,
    PATH: [bin, pathWithoutHarnesses()].join(delimiter),
    codex: { ...codex, lastStart: codexStart },
    claude: { ...claude, lastStart: claudeStart },
    close() {
      codex.close()
      claude.close()
      rmSync(home, { recursive: true, force: true, maxRetries: 5 })
    },
  }
}
