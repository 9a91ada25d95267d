/** Starts, steers and stops the children, and wakes the parent when there is news. */
import { EventEmitter, once } from 'node:events'
import type { Feature } from '../../core/feature'
import { LogInUse } from '../../core/log'
import { locate, resolvePath } from '../../core/paths'
import type { Session } from '../../core/session'
import { messageOf } from '../../core/text'
import type { Change } from '../../node/worktrees'
import { type Child, isActive, isSettled } from '../../protocol/entries'
import type { SessionEvent } from '../../protocol/events'
import { reduceQueue } from '../../protocol/reduce'
import type { Location } from '../../protocol/steps'
import instructions from './child.md'
import type { Host, Opened } from './host'
import { Inbox } from './inbox'
import { interrupted, type News, newsOf, stopped } from './news'
import { Relay } from './relay'
import { Roster } from './roster'
import inWorktree from './worktree.md'

export interface ChildChange {
  location: Location
  kind: Change['kind']
  original(): Promise<Uint8Array | undefined>
}

export class Children<S extends Session = Session> {
  readonly roster: Roster
  readonly inbox: Inbox
  private readonly opened = new Map<string, Opened<S>>()
  private readonly starting = new Map<string, { stop: AbortController; done: Promise<void> }>()
  /** Those whose worktree has just been checked for the turn that is starting. */
  private readonly checked = new Set<string>()
  private readonly ended = new EventEmitter()
  private isClosing = false

  constructor(private readonly host: Host<S>) {
    this.roster = new Roster(host.parent)
    this.inbox = new Inbox(this.roster, host.parent)
  }

  get isBusy(): boolean {
    return this.roster.isHeld
  }

  /** Delivers the mail that a crash left. */
  wake(): void {
    this.inbox.wake()
  }

  /** Resolves once neither the parent nor any child is at work. */
  async settled(): Promise<void> {
    const parent = this.host.parent()
    for (await parent.idle(); this.isBusy || parent.busy; await parent.idle())
      if (!parent.busy) await once(this.ended, 'end')
  }

  create(child: Pick<Child, 'id' | 'title' | 'mode' | 'model' | 'branch'>, task: string): void {
    this.roster.put({ ...child, state: 'queued', files: [], pending: task, awaited: true })
    this.schedule()
  }

  /** Steers a child that is running, and puts any other back in the queue. */
  send(id: string, message: string): void {
    this.recover()
    const child = this.roster.get(id)
    if (child.state === 'running') {
      this.open(id).session.send({ type: 'prompt', prompt: { text: message }, steer: true, byAgent: true })
      this.roster.update(id, { awaited: true })
      return
    }
    const pending = [
      child.state === 'discarded' && 'The user discarded your earlier work, so it is not in your folder.',
      child.pending,
      message,
    ]
      .filter(Boolean)
      .join('\n\n')
    this.roster.update(id, {
      state: isActive(child) ? child.state : 'queued',
      detail: undefined,
      pending,
      awaited: true,
    })
    this.schedule()
  }

  resume(id: string): void {
    this.recover()
    const child = this.roster.get(id)
    if (!isActive(child)) this.send(id, child.pending ? '' : 'Carry on from where you stopped.')
  }

  /** Its files stay as they are, and nothing that it started is left running. */
  async cancel(id: string): Promise<void> {
    this.recover()
    const child = this.roster.get(id)
    if (child.state === 'queued') this.end(id, stopped(child, this.stoppedState))
    const [starting, opened] = [this.starting.get(id), this.opened.get(id)]
    starting?.stop.abort()
    opened?.session.send({ type: 'cancel' })
    await Promise.all([starting?.done, opened?.session.idle()])
    await opened?.workspace.shell.close()
  }

  open(id: string): Opened<S> {
    const child = this.roster.get(id)
    if (!child.root) throw new Error(`"${child.title}" has not started yet.`)
    const known = this.opened.get(id)
    if (known) return known
    const opened = this.host.open(child, child.root, this.featureOf(child))
    const relay = new Relay(id, opened.session, this.host.parent(), this.roster)
    opened.session.subscribe((event) => this.follow(id, opened.session, relay, event))
    this.opened.set(id, opened)
    return opened
  }

  async changes(id: string): Promise<ChildChange[]> {
    const child = this.roster.get(id)
    const { branch, root } = child
    if (!branch) throw new Error('Outside git a child works in your own folder. Open it to review its changes.')
    if (!root || isSettled(child)) return []
    const worktree = await this.host.worktree(id)
    return (await worktree.changes()).map(({ path, kind }) => ({
      location: locate([root], resolvePath([root], path)),
      kind,
      original: () => worktree.original(path),
    }))
  }

  /** Settles the children that a process which has died left active. Throws `LogInUse` if it is alive. */
  recover(): void {
    if (this.roster.isHeld) return
    this.roster.holding(() => {
      for (const child of this.roster.all.filter(isActive)) {
        const entries = this.host.log(child.id).read()
        const { change, mail } = (child.state === 'running' && newsOf(child, entries)) || interrupted(child, entries)
        this.roster.update(child.id, change, mail)
      }
    })
  }

  /** As a chat opens. One that is running elsewhere can still be read. */
  recoverIfFree(): void {
    try {
      if (this.roster.all.some(isActive)) this.recover()
    } catch (error) {
      if (!(error instanceof LogInUse)) throw error
    }
  }

  async close(): Promise<void> {
    this.isClosing = true
    this.inbox.close()
    if (this.isBusy) await Promise.all(this.roster.all.filter(isActive).map(({ id }) => this.cancel(id)))
    await Promise.all([...this.opened.values()].map(({ session }) => session.close()))
  }

  private get stoppedState(): 'interrupted' | 'cancelled' {
    return this.isClosing ? 'interrupted' : 'cancelled'
  }

  /** In order of creation. Children without a worktree share the user's files, so only one of them writes at a time. */
  private schedule(): void {
    const readers = this.host.modes().flatMap(({ name, readOnly }) => (readOnly ? name : []))
    const sharesFiles = ({ branch, mode }: Child): boolean => !branch && !readers.includes(mode)
    for (const child of this.isClosing ? [] : this.roster.all.filter(({ state }) => state === 'queued')) {
      const working = this.roster.all.filter(({ state }) => state === 'preparing' || state === 'running')
      if (working.length >= this.host.limit()) return
      if (sharesFiles(child) && working.some(sharesFiles)) continue
      const stop = new AbortController()
      this.roster.update(child.id, { state: 'preparing' })
      this.starting.set(child.id, { stop, done: this.start(child.id, stop.signal) })
    }
  }

  private async start(id: string, signal: AbortSignal): Promise<void> {
    try {
      await this.prepare(id, signal)
      signal.throwIfAborted()
      const { session } = this.open(id)
      const { mode, pending } = this.roster.get(id)
      const history = session.history()
      if (history.length === 0) session.send({ type: 'configure', mode })
      // What was sent to a turn that then stopped comes first, and only once.
      const unread = history.reduce(reduceQueue, []).filter(({ byAgent }) => byAgent)
      for (const prompt of unread) session.send({ type: 'unqueue', id: prompt.id })
      const texts = [...unread.map(({ text }) => text).filter((text) => !pending?.includes(text)), pending]
      this.checked.add(id)
      session.send({ type: 'prompt', prompt: { text: texts.join('\n\n') }, steer: session.busy, byAgent: true })
      this.roster.update(id, { state: 'running', pending: undefined })
    } catch (error) {
      const child = this.roster.get(id)
      this.end(id, signal.aborted ? stopped(child, this.stoppedState) : stopped(child, 'failed', messageOf(error)))
    }
  }

  private async prepare(id: string, signal: AbortSignal): Promise<void> {
    const { host, roster } = this
    const { branch, title, root: known } = roster.get(id)
    const { root, remarks } = branch
      ? await (await host.worktree(id)).open({ signal, setUp: (folder) => host.setUp(folder, signal) })
      : { root: host.workspace.roots[0], remarks: [] }
    if (root !== known) roster.update(id, { root })
    for (const remark of known ? [] : remarks)
      roster.emit({ type: 'notice', level: 'warning', text: `${title}: ${remark}` })
  }

  private featureOf({ id, branch }: Child): Feature {
    return {
      prompt: async () => (branch ? instructions + inWorktree : instructions),
      // The user may speak to it in its tab after its worktree has been damaged, or merged away.
      beforeTurn: async ({ signal }, prompt) => {
        if (this.checked.delete(id)) return
        const isCommand = prompt?.text.trimStart().startsWith('/')
        const isThere = !isSettled(this.roster.get(id))
        if (!isCommand) this.markRunning(id)
        if (!isCommand || isThere) await this.prepare(id, signal)
      },
      attach: async (_, { signal }) => {
        if (isSettled(this.roster.get(id))) await this.prepare(id, signal)
        return []
      },
    }
  }

  /** A turn counts only once it is work. A command such as `/tokens` must not pass for finishing the task. */
  private markRunning(id: string): void {
    if (!isActive(this.roster.get(id))) this.roster.update(id, { state: 'running', detail: undefined })
  }

  private follow(id: string, session: Session, relay: Relay, event: SessionEvent): void {
    if (event.type === 'user') this.markRunning(id)
    if (event.type === 'mode' && event.name !== this.roster.get(id).mode) this.roster.update(id, { mode: event.name })
    relay.hear(event)
    const child = this.roster.get(id)
    if (event.type !== 'turn_end' || session.busy || child.state !== 'running') return
    const entries = session.history()
    const isCutShort = this.isClosing && event.outcome === 'cancelled'
    this.end(id, (!isCutShort && newsOf(child, entries)) || interrupted(child, entries))
  }

  private end(id: string, { change, mail }: News): void {
    this.roster.update(id, change, mail)
    this.schedule()
    this.inbox.wake()
    this.ended.emit('end')
  }
}
