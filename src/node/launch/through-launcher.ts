import { type ChildProcess, fork } from 'node:child_process'
import { Readable } from 'node:stream'
import type { Child, Launch } from './child'
import { type News, type Order, type Report, STREAMS } from './messages'

type Listeners = Map<number, (news: News) => void>

/** Starts programs from a small process, which runs `script` and is started when first needed. */
export function throughLauncher(script: string): Launch {
  const listeners: Listeners = new Map()
  let launcher: ChildProcess | undefined
  let lastId = 0

  function startLauncher(): ChildProcess {
    const lost = (cause: string): void => {
      if (launcher !== started) return
      launcher = undefined
      for (const hear of listeners.values()) hear({ type: 'failed', message: `Tiller's launcher ${cause}.` })
    }
    const started = fork(script, {
      cwd: '/',
      env: { ...process.env, NODE_OPTIONS: '', ELECTRON_RUN_AS_NODE: '1' },
      execArgv: ['--max-semi-space-size=1', '--v8-pool-size=1'],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    })
      .on('message', (report: Report) => listeners.get(report.id)?.(report))
      .on('error', ({ message }) => lost(`failed: ${message}`))
      .on('disconnect', () => lost('has stopped'))
    return started
  }

  return (program) => {
    launcher ??= startLauncher()
    const id = ++lastId
    const through = launcher
    const send = (order: Order): void => void through.send(order, () => undefined)
    send({ id, type: 'start', program })
    return standIn(id, listeners, () => send({ id, type: 'stop' }))
  }
}

/** Plays out here what the launcher reports of one program. */
function standIn(id: number, listeners: Listeners, sendStop: () => void): Promise<Child> {
  const streams = { stdout: new Readable({ read() {} }), stderr: new Readable({ read() {} }) }
  const awaited = new Set(['exited', ...STREAMS])
  const arrived = (part: string): unknown => awaited.delete(part) && awaited.size === 0 && listeners.delete(id)
  const drop = (): void => {
    for (const name of STREAMS) streams[name].destroy()
  }
  const stop = (): void => {
    if (listeners.has(id)) sendStop()
    drop()
  }

  return new Promise((start, failToStart) => {
    const exited = new Promise<number>((exit, fail) =>
      listeners.set(id, (news) => {
        switch (news.type) {
          case 'started':
            return start({ pid: news.pid, ...streams, exited, stop })
          case 'output':
            streams[news.stream].push(news.bytes)
            return news.bytes ?? arrived(news.stream)
          case 'exited':
            exit(news.code)
            return arrived('exited')
          case 'failed':
            listeners.delete(id)
            fail(Object.assign(new Error(news.message), { code: news.code }))
            return drop()
        }
      }),
    )
    exited.catch(failToStart)
  })
}
