/** Which shell runs commands, and how it is told to. */
import { existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import which from 'which'
import type { Shell } from '../core/workspace'

export interface Dialect extends Pick<Shell, 'name' | 'syntax'> {
  /** Runs the command with both streams on stdout, and leaves its last folder in the file that $TILLER_CWD names. */
  commandLine(command: string): [string, ...string[]]
}

/**
 * Node's pipes are sockets, which on Linux a script cannot open as /dev/stderr, so a true pipe goes between.
 * Each stream opens it anew: a program that makes one of them non-blocking would otherwise cut the other short.
 * With a single `exec`, a third end of the pipe would be left open for daemons to take along.
 */
const THROUGH_A_PIPE = 'exec > >(exec setsid cat) 2>/dev/stdout; exec "$0" "$@"'

/** Python is told separately, since on a pipe it ignores the console's code page. */
const UTF8 = {
  gitBash: 'chcp.com 65001 >/dev/null; export PYTHONIOENCODING=utf-8; ',
  powerShell: `$OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false); $env:PYTHONIOENCODING = 'utf-8'`,
}

const onPath = (name: string): string | null => which.sync(name, { nothrow: true })

/** Where Windows has a code page, `inUtf8` asks the shell and its programs to write UTF-8 instead. */
export function findShell(configured: string | undefined, platform = process.platform, inUtf8 = true): Dialect {
  const program = configured ?? (platform === 'win32' ? windowsShell() : (onPath('bash') ?? '/bin/sh'))
  const name = basename(program.replaceAll('\\', '/'))
    .replace(/\.exe$/i, '')
    .toLowerCase()
  if (name === 'pwsh') return powerShell(program, 'PowerShell 7', inUtf8)
  if (name === 'powershell') return powerShell(program, 'Windows PowerShell 5.1, which has no && or ||', inUtf8)
  if (['bash', 'zsh', 'sh', 'dash', 'ksh'].includes(name)) return posix(program, name, platform, inUtf8)
  throw new Error(`The shell "${program}" is not supported. Set "shell" to bash, zsh, sh, pwsh or powershell.`)
}

/** What commands write in: the encoding that the user has set, or else the locale's, as in `zh_CN.GBK`. */
export function outputEncoding(configured: string | undefined, env: NodeJS.ProcessEnv): string {
  const [, ofLocale = 'utf-8'] = /\.([\w-]+)/.exec(env.LC_ALL || env.LC_CTYPE || env.LANG || '') ?? []
  try {
    return new TextDecoder(configured ?? ofLocale.replace(/^euc(?!-)/i, 'euc-')).encoding
  } catch {
    if (configured === undefined) return 'utf-8'
    throw new Error(
      `The encoding "${configured}" is not supported. Set "shellEncoding" to one such as gbk, shift_jis or cp1251.`,
    )
  }
}

/** Models write bash best. The bash.exe on a Windows PATH is WSL's, which sees other paths, so Git's is looked for. */
function windowsShell(): string {
  const git = onPath('git')
  const gitBash = git && join(dirname(git), '..', 'bin', 'bash.exe')
  return gitBash && existsSync(gitBash) ? gitBash : (onPath('pwsh') ?? 'powershell.exe')
}

function posix(program: string, name: string, platform: NodeJS.Platform, inUtf8: boolean): Dialect {
  const prelude =
    platform === 'win32'
      ? `${inUtf8 ? UTF8.gitBash : ''}trap 'pwd -W >"$TILLER_CWD"' EXIT`
      : `trap 'pwd >"$TILLER_CWD"' EXIT`
  const bash = platform === 'linux' && onPath('setsid') && onPath('bash')
  const start: [string, ...string[]] = bash ? [bash, '-c', THROUGH_A_PIPE, program] : [program]
  return {
    syntax: 'posix',
    name: platform === 'win32' ? 'Git Bash (use /dev/null, never nul)' : name,
    // The prelude shares the command's first line, so that the shell's errors give the right line numbers.
    commandLine: (command) => [...start, '-c', `${bash ? '' : 'exec 2>&1; '}${prelude}; ${command}`],
  }
}

function powerShell(program: string, name: string, inUtf8: boolean): Dialect {
  const script = (command: string): string => `
${inUtf8 ? UTF8.powerShell : ''}
$ProgressPreference = 'SilentlyContinue'
try {
${command}
$tillerSucceeded = $?
} finally { [IO.File]::WriteAllText($env:TILLER_CWD, $PWD.ProviderPath) }
if (-not $tillerSucceeded) { exit $(if ($LASTEXITCODE) { $LASTEXITCODE } else { 1 }) }`
  return {
    syntax: 'powershell',
    name,
    commandLine: (command) => [program, '-NoProfile', '-NonInteractive', '-Command', script(command)],
  }
}
