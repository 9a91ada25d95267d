import type { Answer, Call } from './messages'

type Host = (name: string, ...args: unknown[]) => Promise<unknown>
type Stage = (previous: unknown, item: unknown, index: number) => unknown

/**
 * Runs inside QuickJS, from its own source text, so it can refer to nothing outside itself. It defines what
 * media/workflows/tiller.d.ts declares, and gives the function by which the host answers a call.
 */
export function prelude(post: (json: string) => void, argsJson: string, seed: number): (json: string) => void {
  const waiting = new Map<number, (answer: Answer) => void>()
  const send = (call: Call): void => post(JSON.stringify(call))
  let [calls, state] = [0, seed]

  const host: Host = (name, ...args) =>
    new Promise((resolve, reject) => {
      // Made now, so that its stack has the script's line.
      const failure = new Error()
      const id = ++calls
      waiting.set(id, ({ value, error }) =>
        error === undefined ? resolve(value) : reject(Object.assign(failure, { message: error })),
      )
      send({ id, name, args })
    })

  async function parallel(tasks: (() => unknown)[]): Promise<unknown[]> {
    const started = tasks.map(async (task) => (typeof task === 'function' ? task() : task))
    await Promise.allSettled(started)
    return Promise.all(started)
  }

  async function through(stages: Stage[], item: unknown, index: number): Promise<unknown> {
    let value = item
    for (const stage of stages) if (value !== null) value = await stage(value, item, index)
    return value
  }

  const bound = (names: string[], ...first: unknown[]): object =>
    Object.fromEntries(names.map((name) => [name, (...args: unknown[]) => host(name, ...first, ...args)]))
  const inWords = (part: unknown): string =>
    typeof part === 'string' || part instanceof Error ? String(part) : JSON.stringify(part)
  const show = (name: string, text: string): void => send({ name, args: [text.slice(0, 2000)] })
  const log = (...parts: unknown[]): void => show('log', parts.map(inWords).join(' '))

  Object.assign(globalThis, {
    ...bound([
      'agent',
      'workflow',
      'ask',
      'readFile',
      'writeFile',
      'exists',
      'glob',
      'save',
      'exec',
      'testCommand',
      'search',
      'fetchPage',
    ]),
    ...{ parallel, log },
    args: JSON.parse(argsJson),
    console: { log },
    requires: (...needs: string[]) => host('requires', needs),
    phase: (name: unknown) => show('phase', String(name)),
    pipeline: (items: unknown[], ...stages: Stage[]) =>
      parallel(items.map((item, index) => () => through(stages, item, index))),
    worktree(name: string, { from, setUp }: { from?: unknown; setUp?: unknown } = {}): object {
      const place = { name, from, setUp }
      return { ...place, ...bound(['changes', 'diff', 'commit', 'revert', 'version', 'merge', 'discard'], place) }
    },
  })
  Reflect.deleteProperty(globalThis, 'Date')
  // Lehmer's generator: a resumed run must draw the same numbers.
  Math.random = () => {
    state = (state * 48_271) % 2_147_483_647
    return state / 2_147_483_647
  }

  return (json) => {
    const answer: Answer = JSON.parse(json)
    waiting.get(answer.id)?.(answer)
    waiting.delete(answer.id)
  }
}
