/** The launcher's process. It starts what it is told to, reports back, and ends with the process that told it. */
import { type Child, launchHere, type Program } from './child'
import { type News, type Order, STREAMS } from './messages'

const running = new Map<number, Child>()

async function run(id: number, program: Program): Promise<void> {
  // Waiting for each message to leave holds back a program that prints faster than it is read.
  const report = (news: News): Promise<unknown> => new Promise((sent) => process.send?.({ id, ...news }, sent))
  const child = await launchHere(program).catch(({ message, code }) => void report({ type: 'failed', message, code }))
  if (!child) return
  running.set(id, child)
  void report({ type: 'started', pid: child.pid })
  const relays = STREAMS.map(async (stream) => {
    try {
      for await (const bytes of child[stream]) await report({ type: 'output', stream, bytes })
    } finally {
      await report({ type: 'output', stream, bytes: null })
    }
  })
  await Promise.allSettled([...relays, child.exited.then((code) => report({ type: 'exited', code }))])
  running.delete(id)
}

process.on('message', (order: Order) =>
  order.type === 'start' ? run(order.id, order.program) : running.get(order.id)?.stop(),
)
process.on('disconnect', () => {
  for (const child of running.values()) child.stop()
})
