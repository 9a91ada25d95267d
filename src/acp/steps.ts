/** Steps as tool calls. The protocol has no nesting, so those of sub-agents and workflows stand beside the others. */
import { isDeepStrictEqual } from 'node:util'
import type { ToolCallStatus, ToolCallUpdate, ToolKind } from '@agentclientprotocol/sdk'
import { asMarkdown, oneLine, withoutControls } from '../core/text'
import { Versions } from '../features/undo/versions'
import { realPath } from '../node/real-path'
import { type Child, type FileChange, isActive, type ResultEntry } from '../protocol/entries'
import type { SessionEvent } from '../protocol/events'
import { revealHidden } from '../protocol/hidden'
import { type Location, type StepLabel, type StepStatus, stepVerb } from '../protocol/steps'
import type { Outbox } from './peer'
import { contentOf, fenced, prose, recordedDiff } from './views'

const LIVE_CHARACTERS = 4000
const MAX_LOCATIONS = 100

const KINDS: Partial<Record<StepLabel['action'], ToolKind>> = {
  read: 'read',
  search: 'search',
  recall: 'search',
  fetch: 'fetch',
  edit: 'edit',
  write: 'edit',
  merge: 'edit',
  run: 'execute',
  stop: 'execute',
  delegate: 'think',
  propose: 'think',
}

interface Step {
  label: StepLabel
  status: 'waiting' | 'running'
  output: string
  hasTerminal?: boolean
}

const titleOf = (label: StepLabel, status: StepStatus): string =>
  revealHidden(`${stepVerb(label, status)} ${label.subject}`)

const placeOf = ({ path, line }: Location): { path: string; line?: number } => ({ path, line })

export const callOf = (label: StepLabel): Pick<ToolCallUpdate, 'locations'> & { title: string; kind: ToolKind } => ({
  title: titleOf(label, 'waiting'),
  kind: KINDS[label.action] ?? 'other',
  locations: label.location && [placeOf(label.location)],
})

export class Steps {
  /** Those without a result, by their id for the client. */
  private readonly open = new Map<string, Step>()
  /** Edits that undo has recorded, and whose results are still to come. */
  private readonly edits = new Map<string, FileChange>()
  private readonly children = new Set<string>()
  private readonly versions: Versions

  constructor(
    private readonly outbox: Outbox,
    sessionFolder: string,
  ) {
    this.versions = new Versions(sessionFolder)
  }

  /** The id of the call that a question is about. */
  find(label: StepLabel): string | undefined {
    return [...this.open].find(([, step]) => step.status === 'waiting' && isDeepStrictEqual(step.label, label))?.[0]
  }

  showTerminal(command: string, terminalId: string): void {
    const isIt = ({ label, status, hasTerminal }: Step): boolean =>
      status === 'running' && !hasTerminal && label.action === 'run' && label.subject === oneLine(command, 200)
    const [toolCallId, step] = [...this.open].find(([, each]) => isIt(each)) ?? []
    if (!toolCallId || !step) return
    step.hasTerminal = true
    this.update({ toolCallId, content: [{ type: 'terminal', terminalId }] })
  }

  show(event: SessionEvent, parent = ''): void {
    const toolCallId = 'callId' in event ? parent + event.callId : ''
    const step = this.open.get(toolCallId)
    switch (event.type) {
      case 'assistant':
        for (const { id, label } of event.calls) this.add(parent + id, label)
        break
      case 'tool_start':
        if (!step) break
        step.status = 'running'
        this.update({ toolCallId, status: 'in_progress', title: titleOf(step.label, 'running') })
        break
      case 'output':
        if (!step || step.hasTerminal) break
        step.output = (step.output + withoutControls(event.delta)).slice(-LIVE_CHARACTERS)
        this.update({ toolCallId, content: [fenced(step.output)] })
        break
      case 'changed':
        if (event.by === 'edit') for (const change of event.files) this.edits.set(change.path, change)
        break
      case 'result':
        if (step) this.finish(toolCallId, step, event)
        break
      case 'child':
        this.show(event.entry, `${toolCallId}/`)
        break
      case 'child_delta':
        this.show(event.delta, `${toolCallId}/`)
        break
      case 'phase':
        if (parent) this.update({ toolCallId: parent.slice(0, -1), content: [prose(asMarkdown(event.name))] })
        break
      case 'delegated':
        this.showChild(event.child)
        break
      case 'child_progress':
        if (event.step) this.update({ toolCallId: `child:${event.id}`, content: [prose(asMarkdown(event.step))] })
        break
    }
  }

  private add(toolCallId: string, label: StepLabel): void {
    this.open.set(toolCallId, { label, status: 'waiting', output: '' })
    const { locations, ...call } = callOf(label)
    this.outbox.send({ sessionUpdate: 'tool_call', toolCallId, status: 'pending', ...call, locations: locations ?? [] })
  }

  private finish(toolCallId: string, { label, hasTerminal }: Step, { outcome, view, facts = [] }: ResultEntry): void {
    this.open.delete(toolCallId)
    const edited = view?.type === 'diff' ? view.location : undefined
    const change = edited && this.edits.get(realPath(edited.path))
    if (change) this.edits.delete(change.path)
    const found = view?.type === 'locations' ? view.locations.slice(0, MAX_LOCATIONS) : undefined
    this.outbox.send(async () => {
      const diff = edited && change && (await recordedDiff(edited.path, change, this.versions))
      return {
        ...{ sessionUpdate: 'tool_call_update', toolCallId },
        title: [titleOf(label, outcome), ...facts].join(' · '),
        status: outcome === 'ok' ? 'completed' : 'failed',
        locations: (edited ? [edited] : found)?.map(placeOf),
        content: hasTerminal ? undefined : diff ? [diff] : contentOf(view),
      }
    })
  }

  /** An orchestrator's child is one call that lasts as long as its work. */
  private showChild(child: Child): void {
    const { id, title, state, detail } = child
    const hasFailed = ['failed', 'stuck', 'cancelled', 'interrupted'].includes(state)
    const status: ToolCallStatus = isActive(child) ? 'in_progress' : hasFailed ? 'failed' : 'completed'
    this.outbox.send({
      sessionUpdate: this.children.has(id) ? 'tool_call_update' : 'tool_call',
      ...{ toolCallId: `child:${id}`, title: `${revealHidden(title)} · ${state}`, kind: 'think', status },
      content: detail ? [prose(asMarkdown(detail))] : [],
    })
    this.children.add(id)
  }

  private update(change: ToolCallUpdate): void {
    this.outbox.send({ sessionUpdate: 'tool_call_update', ...change })
  }
}
