/** Shows what a CLI does as the steps beneath a call, and answers its permission prompts. */
import { randomUUID } from 'node:crypto'
import { authorize, Denied } from '../../../core/permissions'
import { clip, tail, withoutControls } from '../../../core/text'
import type { Turn } from '../../../core/thread'
import { type Outcome, type StepLabel, stepVerb, type View } from '../../../protocol/steps'
import { effectsOf, labelOf, previewOf } from './actions'
import type { Action } from './adapter'

const OUTPUT_BYTES = 16_000

interface Step {
  callId: string
  action: Action
  label: StepLabel
  diff?: View
  isOver?: boolean
}

export class Steps {
  /** The last thing that it said. */
  words = ''
  /** What it tried and was refused, or could not edit. */
  readonly undone: string[] = []
  private readonly steps = new Map<string, Step>()

  /** `turn` nests what is emitted, and asks in the CLI's name. */
  constructor(private readonly turn: Turn) {}

  say(kind: 'text' | 'reasoning', text: string): void {
    if (!text.trim()) return
    if (kind === 'text') this.words = text
    this.turn.emit({ type: 'assistant', model: '', text: '', calls: [], [kind]: text })
  }

  begin(id: string, action: Action): Step {
    const known = this.steps.get(id)
    if (known) return known
    // A CLI's own ids can repeat from one run to the next.
    const step = { callId: randomUUID(), action, label: labelOf(action, this.turn.workspace) }
    this.steps.set(id, step)
    const call = { id: step.callId, name: action.kind, arguments: '{}', label: step.label }
    this.turn.emit({ type: 'assistant', model: '', text: '', calls: [call] })
    this.turn.emit({ type: 'tool_start', callId: step.callId })
    return step
  }

  /** Gives the reason if the action is denied. */
  async judge(id: string, action: Action, signal: AbortSignal): Promise<string | undefined> {
    const { workspace } = this.turn
    const step = this.begin(id, action)
    const label = labelOf(action, workspace)
    const preview = async (): Promise<View> =>
      (await previewOf(action, workspace)) ?? { type: 'text', text: label.subject }
    try {
      const effects = await effectsOf(action, workspace)
      if (!effects) throw new Denied('Blocked. Tiller cannot tell what this tool would do.')
      await authorize({ ...this.turn, signal, byUser: false }, label, { effects, preview })
      if (effects.writes) step.diff = await previewOf(action, workspace)
      return undefined
    } catch (error) {
      if (!(error instanceof Denied)) throw error
      this.end(step, 'denied', error.message, { type: 'text', text: error.message })
      return error.message
    }
  }

  finish(id: string, ok: boolean, printed: string): void {
    const step = this.steps.get(id)
    if (!step) return
    const { action, diff } = step
    const output = withoutControls(tail(printed, OUTPUT_BYTES))
    if (action.kind === 'run')
      this.end(step, ok ? 'ok' : 'failed', output, { type: 'terminal', command: action.command, output })
    else if (ok) this.end(step, 'ok', '', diff)
    else {
      const text = clip(output, 1000) || 'It was refused, or did not apply.'
      this.end(step, 'error', text, { type: 'text', text })
    }
  }

  /** Ends the steps that the CLI never finished. */
  close(): void {
    for (const step of this.steps.values()) this.end(step, 'cancelled', '')
  }

  private end(step: Step, outcome: Outcome, text: string, view?: View): void {
    if (step.isOver) return
    step.isOver = true
    const { callId, label } = step
    const isFailedEdit = outcome === 'error' && ['edit', 'write'].includes(label.action)
    if (outcome === 'denied' || isFailedEdit) this.undone.push(`${stepVerb(label, outcome)} ${label.subject}`)
    this.turn.emit({
      type: 'result',
      callId,
      outcome,
      text,
      view,
      facts: outcome === 'failed' ? ['failed'] : undefined,
    })
  }
}
