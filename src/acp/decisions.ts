/** What a turn can leave for the user to decide: a pause, a plan, or suggestions. Each answer is a message. */
import { asMarkdown } from '../core/text'
import type { Prompt, Proposal, StuckEntry, Suggestion } from '../protocol/entries'
import { ANOTHER_APPROACH, PATTERNS, spentLine, stepLine } from '../protocol/stuck'
import { proposalText } from '../wiring/driving'
import type { Option } from './asker'
import type { Prompting } from './prompt'
import { diffOf, fenced, prose } from './views'

/** An empty message sends nothing. */
type Reply = Option<string>

export class Decisions {
  /** What was there before this prompt, or has been asked in it. */
  private readonly known: Set<unknown>
  private hasAskedHandoff = false

  constructor(private readonly prompting: Prompting) {
    const { stuck, suggestions } = prompting.state()
    this.known = new Set([stuck, this.proposal?.path, ...suggestions])
  }

  async next(): Promise<Prompt | undefined> {
    const { stop, state } = this.prompting
    if (stop.signal.aborted) return undefined
    const { stuck, suggestions } = state()
    const { proposal } = this
    let text: string | undefined
    if (stuck && this.isNew(stuck)) text = await this.handoff(stuck)
    else if (proposal && !proposal.approved && this.isNew(proposal.path)) text = await this.approval(proposal)
    for (const suggestion of suggestions) if (!text && this.isNew(suggestion)) text = await this.verdict(suggestion)
    return text ? { text } : undefined
  }

  private get proposal(): Proposal | undefined {
    return this.prompting.session.conversation.work.proposal
  }

  private isNew(matter: unknown): boolean {
    return !this.known.has(matter) && Boolean(this.known.add(matter))
  }

  /** Asked once for a prompt, or a client that allows everything would keep a stuck model going for ever. */
  private async handoff({ pattern, explanation, steps, spent, brief }: StuckEntry): Promise<string | undefined> {
    const { session, asker, stop } = this.prompting
    if (this.hasAskedHandoff) return undefined
    this.hasAskedHandoff = true
    const { harnesses } = await session.offer()
    const options: Reply[] = [
      { id: 'continue', name: 'Continue differently', kind: 'allow_once', value: ANOTHER_APPROACH },
      ...harnesses.map(
        ({ name, title }): Reply => ({
          id: `handoff-${name}`,
          name: `Hand off to ${title}`,
          kind: 'allow_once',
          value: `/${name} ${brief}`,
        }),
      ),
      { id: 'stop', name: 'Stop here', kind: 'reject_once', value: '' },
    ]
    const isRequested = pattern === 'requested'
    const title = isRequested ? PATTERNS[pattern] : `Paused · ${PATTERNS[pattern]}`
    const evidence = isRequested ? [] : [fenced([...steps.map(stepLine), spentLine(spent)].join('\n'))]
    const text = await asker.choose(
      { title, content: [prose(asMarkdown(explanation)), ...evidence, fenced(brief)], options },
      stop,
    )
    if (text === '') session.send({ type: 'dismiss' })
    return text
  }

  private async approval(proposal: Proposal): Promise<string | undefined> {
    const { noun, title, path } = proposal
    const { asker, outbox, stop } = this.prompting
    outbox.say(proposalText(proposal))
    const options: Reply[] = [
      { id: 'approve', name: `Approve the ${noun}`, kind: 'allow_once', value: '/approve' },
      { id: 'later', name: 'Not yet', kind: 'reject_once', value: '' },
    ]
    const content = [prose(asMarkdown(`You can first edit it in ${path}, or send /approve later.`))]
    return asker.choose({ title, kind: 'switch_mode', locations: [{ path }], content, options }, stop)
  }

  private verdict({ id, title, diff, before, after }: Suggestion): Promise<string | undefined> {
    const options: Reply[] = [
      { id: 'accept', name: 'Accept', kind: 'allow_once', value: `/accept ${id}` },
      { id: 'reject', name: 'Reject', kind: 'reject_once', value: `/reject ${id}` },
    ]
    const content = [diffOf(diff.location.path, before || undefined, after) ?? fenced(diff.patch, 'diff')]
    return this.prompting.asker.choose({ title, kind: 'edit', content, options }, this.prompting.stop)
  }
}
