import { once } from 'node:events'
import { join } from 'node:path'
import { Worker } from 'node:worker_threads'
import { messageOf } from '../../../core/text'
import { type Answer, LIMITS, type Progress, type Start } from './messages'

/** A script in QuickJS, on a thread of its own. All that it can do is make calls, and wait for their answers. */
export class Sandbox {
  private readonly worker: Worker
  /** What the script did before its first wait. */
  readonly started: Promise<Progress>

  constructor(
    assets: string,
    private readonly start: Start,
    private readonly signal: AbortSignal,
  ) {
    const workerData = { ...start, limits: LIMITS }
    this.worker = new Worker(join(assets, 'workflow-worker.js'), { workerData, env: {}, stderr: true })
    this.started = this.progress()
  }

  answer(answer: Answer): Promise<Progress> {
    this.worker.postMessage(answer)
    return this.progress()
  }

  /** The thread takes about as long to end as it took to start. It can do nothing meanwhile, so nothing waits for it. */
  close(): void {
    void this.worker.terminate()
  }

  /** The thread stops an overlong script itself, and names the line. This is for one long step, which it cannot. */
  private async progress(): Promise<Progress> {
    const timeout = AbortSignal.timeout(LIMITS.stretchMs * 4)
    try {
      const [progress] = await once(this.worker, 'message', { signal: AbortSignal.any([this.signal, timeout]) })
      return progress
    } catch (error) {
      this.signal.throwIfAborted()
      const why = timeout.aborted ? 'It computed for too long without a pause.' : `It crashed: ${messageOf(error)}`
      throw new Error(`${this.start.script.path}: ${why}`)
    }
  }
}
