import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { resolve } from 'node:path'
import { onTestFinished } from 'vitest'

/** Starts the built command in a project. `npm run build` must have run. */
export function startCli(project, args, env = {}) {
  const child = spawn(process.execPath, [resolve('dist/cli.js'), ...args], {
    cwd: project.root,
    env: { ...project.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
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
