import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { resolve } from 'node:path'
import { expect, onTestFinished, vi } from 'vitest'

/** Starts the built command in a project. `npm run build` must have run. */
export function startCli(project, args, env = {}, stdin = 'ignore') {
  const child = spawn(process.execPath, [resolve('dist/cli.js'), ...args], {
    cwd: project.root,
    env: { ...project.env, ...env },
    stdio: [stdin, 'pipe', 'pipe'],
  })
  onTestFinished(() => void child.kill('SIGKILL'))
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text
    })
  }
  return { child, output, finished: once(child, 'close').then(([code]) => ({ code, ...output })) }
}

export const runCli = (project, args, env) => startCli(project, args, env).finished

/** Runs the built command in a pseudo-terminal, whose screen a real terminal emulator keeps. */
export async function startTerminal(project, args, env = {}, wrapper = []) {
  const [pty, { default: xterm }] = await Promise.all([import('@lydell/node-pty'), import('@xterm/headless')])
  const size = { cols: 80, rows: 24 }
  const emulator = new xterm.Terminal({ ...size, allowProposedApi: true })
  const [program, ...rest] = [...wrapper, process.execPath, resolve('dist/cli.js'), ...args]
  const child = pty.spawn(program, rest, { ...size, cwd: project.root, env: { ...project.env, TERM: 'xterm', ...env } })
  onTestFinished(() => child.kill('SIGKILL'))
  let raw = ''
  child.onData((data) => {
    raw += data
    emulator.write(data)
  })

  /** With all that has scrolled away. */
  function screen() {
    const { active } = emulator.buffer
    const lines = Array.from({ length: active.length }, (_, row) =>
      active.getLine(row).translateToString(true).trimEnd(),
    )
    return lines.join('\n').trimEnd()
  }
  const shows = (wanted) => vi.waitFor(() => expect(screen()).toMatch(wanted), { timeout: 15_000, interval: 20 })
  return {
    screen,
    shows,
    raw: () => raw,
    type: (keys) => child.write(keys),
    kill: (signal) => child.kill(signal),
    /** Once a question is ready for it. */
    async answer(text) {
      await shows(/\n\?\n.*Esc to pass$/)
      child.write(`${text}\r`)
    },
    exited: new Promise((resolve) => child.onExit(({ exitCode }) => resolve(exitCode))),
  }
}
