/** Shows in the parent's chat what a child is doing, costing and asking. */
import { relative } from 'node:path'
import { slashed } from '../../core/paths'
import type { Session } from '../../core/session'
import { oneLine } from '../../core/text'
import { realPath } from '../../node/real-path'
import { isActive, type Question } from '../../protocol/entries'
import type { SessionEvent } from '../../protocol/events'
import { type StepLabel, stepVerb } from '../../protocol/steps'
import type { Roster } from './roster'

export class Relay {
  /** Each changed file, with the hash that it had before, where that is known. */
  private readonly originals = new Map<string, string | undefined>()
  private readonly labels = new Map<string, StepLabel>()
  private readonly asking = new Set<string>()
  private readonly root: string
  private step?: string

  constructor(
    private readonly id: string,
    private readonly child: Session,
    private readonly parent: Session,
    private readonly roster: Roster,
  ) {
    this.root = realPath(roster.get(id).root ?? '')
  }

  get files(): string[] {
    return [...this.originals.keys()].sort()
  }

  hear(event: SessionEvent): void {
    if ('usage' in event && event.usage) this.roster.emit({ type: 'spent', usage: event.usage, child: this.id })
    switch (event.type) {
      case 'turn_start':
        this.originals.clear()
        for (const file of this.roster.get(this.id).files) this.originals.set(file, 'unknown')
        break
      case 'child':
        this.hear(event.entry)
        break
      case 'status':
        if (event.text) this.show(event.text)
        break
      case 'assistant':
        this.labels.clear()
        for (const { id, label } of event.calls) this.labels.set(id, label)
        break
      case 'tool_start': {
        const label = this.labels.get(event.callId)
        if (label) this.show(`${stepVerb(label, 'running')} ${label.subject}`)
        break
      }
      case 'changed':
      case 'rewind':
        for (const { path, before, after } of event.files) this.noteChange(path, before?.hash, after?.hash)
        if (isActive(this.roster.get(this.id))) this.show(this.step)
        else this.roster.update(this.id, { files: this.files })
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

  private noteChange(path: string, before: string | undefined, after: string | undefined): void {
    const name = slashed(relative(this.root, path))
    if (!this.originals.has(name)) this.originals.set(name, before)
    else if (this.originals.get(name) === after) this.originals.delete(name)
  }

  private show(step: string | undefined): void {
    this.step = step && oneLine(step, 120)
    this.roster.emit({ type: 'child_progress', id: this.id, step: this.step, files: this.files })
  }
}
