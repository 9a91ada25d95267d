/** Every question reaches the user as a permission request, whose options are its answers. */
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import type {
  PermissionOptionKind,
  RequestPermissionOutcome,
  RequestPermissionRequest,
  ToolCallContent,
  ToolCallUpdate,
} from '@agentclientprotocol/sdk'
import { asMarkdown } from '../core/text'
import type { Workspace } from '../core/workspace'
import type { Answer, Question } from '../protocol/entries'
import { revealHidden } from '../protocol/hidden'
import type { View } from '../protocol/steps'
import type { Outbox, Peer } from './peer'
import { callOf, type Steps } from './steps'
import { previewOf, prose, revealed } from './views'

export interface Option<T> {
  id: string
  name: string
  kind: PermissionOptionKind
  value: T
}

export interface Request<T> extends Pick<ToolCallUpdate, 'kind' | 'locations'> {
  /** Of the step that it is about. Without one, it gets a line of its own. */
  toolCallId?: string
  title: string
  content?: ToolCallContent[]
  view?: View
  options: Option<T>[]
}

const DENIED: Answer = { kind: 'deny' }

export class Asker {
  constructor(
    private readonly peer: Peer,
    private readonly outbox: Outbox,
    private readonly steps: Steps,
    private readonly workspace: Workspace,
  ) {}

  async answer(question: Question, stop: AbortController): Promise<Answer> {
    const request = question.kind === 'choice' ? choiceRequest(question) : this.permissionRequest(question)
    const title = question.from ? `${question.from}: ${request.title}` : request.title
    return (await this.choose({ ...request, title }, stop)) ?? DENIED
  }

  /** Gives nothing if the prompt is cancelled, or if the client fails or picks what was not offered. */
  async choose<T>(
    { options, view, content = [], ...about }: Request<T>,
    stop: AbortController,
  ): Promise<T | undefined> {
    const { toolCallId = randomUUID() } = about
    const title = revealHidden(about.title)
    const shown = [...content, ...(await previewOf(view, this.workspace))].map(revealed)
    const toolCall = { ...about, toolCallId, title, content: shown }
    if (!about.toolCallId) this.outbox.send({ sessionUpdate: 'tool_call', toolCallId, title, status: 'pending' })
    await this.outbox.flushed()

    const offered = options.map(({ id, name, kind }) => ({ optionId: id, name: revealHidden(name), kind }))
    const outcome = await this.request({ sessionId: this.peer.sessionId, toolCall, options: offered }, stop.signal)
    // It may arrive ahead of the cancellation that it belongs to.
    if (outcome?.outcome === 'cancelled') stop.abort()
    const chosen = options.find(({ id }) => outcome?.outcome === 'selected' && id === outcome.optionId)
    if (!about.toolCallId) {
      const status = chosen?.kind.startsWith('allow') ? 'completed' : 'failed'
      this.outbox.send({
        sessionUpdate: 'tool_call_update',
        toolCallId,
        status,
        title: `${title} · ${revealHidden(chosen?.name ?? 'no answer')}`,
      })
    }
    return chosen?.value
  }

  /** A client that never answers must not keep a cancelled prompt open. */
  private async request(
    params: RequestPermissionRequest,
    signal: AbortSignal,
  ): Promise<RequestPermissionOutcome | undefined> {
    if (signal.aborted) return undefined
    const over = new AbortController()
    const reply = this.peer.client.request('session/request_permission', params).then(({ outcome }) => outcome)
    const cancelled = once(signal, 'abort', { signal: over.signal }).then(() => undefined)
    return Promise.race([reply, cancelled])
      .catch(() => undefined)
      .finally(() => over.abort())
  }

  private permissionRequest(question: Extract<Question, { kind: 'permission' }>): Request<Answer> {
    const { label, reason, view, grants = [], child } = question
    const patterns = grants.map(({ pattern }) => pattern).join(', ')
    const always: Option<Answer> = {
      ...{ id: 'always', name: `Always allow ${patterns}`, kind: 'allow_always' },
      value: { kind: 'allow', grants },
    }
    return {
      ...callOf(label),
      toolCallId: child ? undefined : this.steps.find(label),
      content: [prose(asMarkdown(revealHidden(reason)))],
      view,
      options: [
        { id: 'allow', name: 'Allow', kind: 'allow_once', value: { kind: 'allow' } },
        ...(grants.length > 0 ? [always] : []),
        { id: 'deny', name: 'Deny', kind: 'reject_once', value: DENIED },
      ],
    }
  }
}

function choiceRequest({ text: title, options }: Extract<Question, { kind: 'choice' }>): Request<Answer> {
  const answers = options.map(
    (text, index): Option<Answer> => ({
      id: `choice-${index}`,
      name: text,
      kind: 'allow_once',
      value: { kind: 'choice', text },
    }),
  )
  return { title, options: [...answers, { id: 'skip', name: 'Skip', kind: 'reject_once', value: DENIED }] }
}
