/** Shows in the parent's chat what a child is doing, costing and asking. */
import type { Session } from '../../core/session'
import { oneLine } from '../../core/text'
import { isActive, type Question } from '../../protocol/entries'
import type { SessionEvent } from '../../protocol/events'
import { type StepLabel, stepVerb } from '../../protocol/steps'
import { ChangedFiles } from './changed-files'
import type { Roster } from './roster'

export class Relay {
  private readonly labels = new Map<string, StepLabel>()
  private readonly asking = new Set<string>()
  private files?: ChangedFiles
  private doing?: string
  private status?: string

  constructor(
    private readonly id: string,
    private readonly child: Session,
    private readonly parent: Session,
    private readonly roster: Roster,
  ) {}

  hear(event: SessionEvent): void {
    if ('usage' in event && event.usage) this.roster.emit({ type: 'spent', usage: event.usage, child: this.id })
    switch (event.type) {
      case 'turn_start':
        this.files = undefined
        break
      case 'child':
        this.hear(event.entry)
        break
      case 'status':
        this.status = event.text
        this.show()
        break
      case 'assistant':
        this.labels.clear()
        for (const { id, label } of event.calls) this.labels.set(id, label)
        break
      case 'tool_start': {
        const label = this.labels.get(event.callId)
        this.doing = label && `${stepVerb(label, 'running')} ${label.subject}`
        this.status = undefined
        this.show()
        break
      }
      case 'changed':
      case 'rewind':
        this.files?.apply(event)
        if (isActive(this.roster.get(this.id))) this.show()
        else this.roster.update(this.id, { files: this.changed() })
        break
      case 'question':
        this.ask(event.question)
        break
      case 'answer':
        if (this.asking.delete(event.id)) this.parent.send(event)
        break
      case 'turn_end':
        for (const id of this.asking) this.parent.send({ type: 'answer', id, answer: { kind: 'deny' } })
        this.asking.clear()
        break
    }
  }

  /** It can be answered in either chat, and the first answer counts. */
  private ask(question: Question): void {
    const from = [this.roster.get(this.id).title, question.from].filter(Boolean).join(' › ')
    this.asking.add(question.id)
    void this.roster
      .holding(({ thread }) => thread.ask({ ...question, from, child: this.id }, new AbortController().signal))
      .then((answer) => this.child.send({ type: 'answer', id: question.id, answer }))
  }

  private changed(): string[] {
    this.files ??= new ChangedFiles(this.roster.get(this.id), this.child.history())
    return this.files.names
  }

  private show(): void {
    const step = this.status || this.doing
    this.roster.emit({ type: 'child_progress', id: this.id, step: step && oneLine(step, 120), files: this.changed() })
  }
}
