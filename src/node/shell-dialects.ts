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
 */
const THROUGH_A_PIPE = 'exec "$0" "$@" > >(exec setsid cat) 2>/dev/stdout'

const onPath = (name: string): string | null => which.sync(name, { nothrow: true })

export function findShell(configured: string | undefined, platform = process.platform): Dialect {
  const program = configured ?? (platform === 'win32' ? windowsShell() : (onPath('bash') ?? '/bin/sh'))
  const name = basename(program.replaceAll('\\', '/'))
    .replace(/\.exe$/i, '')
    .toLowerCase()
  if (name === 'pwsh') return powerShell(program, 'PowerShell 7')
  if (name === 'powershell') return powerShell(program, 'Windows PowerShell 5.1, which has no && or ||')
  if (['bash', 'zsh', 'sh', 'dash', 'ksh'].includes(name)) return posix(program, name, platform)
  throw new Error(`The shell "${program}" is not supported. Set "shell" to bash, zsh, sh, pwsh or powershell.`)
}

/** Models write bash best. The bash.exe on a Windows PATH is WSL's, which sees other paths, so Git's is looked for. */
function windowsShell(): string {
  const git = onPath('git')
  const gitBash = git && join(dirname(git), '..', 'bin', 'bash.exe')
  return gitBash && existsSync(gitBash) ? gitBash : (onPath('pwsh') ?? 'powershell.exe')
}

function posix(program: string, name: string, platform: NodeJS.Platform): Dialect {
  const prelude =
    platform === 'win32'
      ? `chcp.com 65001 >/dev/null; trap 'pwd -W >"$TILLER_CWD"' EXIT`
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

function powerShell(program: string, name: string): Dialect {
  const script = (command: string): string => `
$OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)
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
