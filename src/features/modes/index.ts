/** Modes and kinds of sub-agent. A mode reaches the model as a note, so switching keeps the prompt cache. */
import { type Feature, type Note, Refusal } from '../../core/feature'
import type { Role } from '../../core/role'
import type { Thread, Turn } from '../../core/thread'
import type { Result } from '../../core/tool'
import type { Entry, Work } from '../../protocol/entries'
import { activeEntries } from '../../protocol/rewind'
import { Approval } from './approval'
import { Composition } from './compose'
import { proposeTool } from './proposals'
import { BUILD, BUILT_IN_ROLES, type Mode, type Roles } from './roles'

export { ORCHESTRATOR, roleFinder } from './roles'

const KEY = 'mode:'

export class Modes {
  readonly feature: Feature
  private roles: Roles = BUILT_IN_ROLES
  private name = BUILD.name
  private readonly approval = new Approval()
  private readonly composition = new Composition()

  constructor(
    private readonly find: () => Promise<Roles>,
    private readonly work: () => Work,
  ) {
    const description = 'Approve the plan or spec, and have it carried out'
    this.feature = {
      tools: [proposeTool(() => this.mode)],
      commands: [
        { name: 'approve', description, run: async (remark) => this.approval.approve(this.work().proposal, remark) },
      ],
      apply: (entry) => this.apply(entry),
      prompt: () => this.listAgents(),
      beforeTurn: () => this.requireMode(),
      attach: (_, turn) => this.approval.attach(turn),
      afterPrompt: (turn) => this.approval.afterPrompt(turn, this.mode, this.roles.modes),
      afterRewind: (thread) => this.afterRewind(thread),
      aroundCall: async ({ command }, turn, run): Promise<Result> => {
        const result = await run()
        if (command && !command.readOnly && !turn.isSubAgent) this.composition.noteCheck()
        return result
      },
      beforeStep: async (turn) => this.beforeStep(turn),
      afterTurn: async (turn) => this.showPhase(turn),
      beforeFinish: async (turn) => (this.isComposing(turn) ? this.composition.reminders(this.work()) : []),
    }
  }

  /** Looks for files anew. */
  async refresh(): Promise<Roles> {
    this.roles = await this.find()
    return this.roles
  }

  /** The mode as it now applies. One that is not known allows nothing, since it may have been a strict one. */
  get current(): Role {
    const { mode } = this
    const { proposal } = this.work()
    const isUnlocked = proposal?.approved && proposal.mode === mode.name && mode.proposes && !mode.proposes.next
    return isUnlocked ? { ...mode, readOnly: undefined } : mode
  }

  get all(): Mode[] {
    return this.roles.modes
  }

  agent(name: string): Role {
    const role = this.roles.agents.find((each) => each.name === name.toLowerCase())
    if (!role)
      throw new Error(
        `There is no role "${name}". Use one of: ${this.roles.agents.map((each) => each.name).join(', ')}.`,
      )
    return role
  }

  /** A kind of sub-agent, or a mode's limits. What a mode says of proposing to the user is not for an agent. */
  forAgent(name: string): Role {
    const mode = this.roles.modes.find((each) => each.name === name.toLowerCase())
    return mode?.proposes ? { ...mode, instructions: '' } : (mode ?? this.agent(name))
  }

  get mode(): Mode {
    const { name } = this
    return (
      this.roles.modes.find((mode) => mode.name === name) ?? { ...BUILD, name, readOnly: `There is no mode "${name}".` }
    )
  }

  private apply(entry: Entry): void {
    if (entry.type === 'mode') this.name = entry.name
    this.approval.apply(entry)
    this.composition.apply(entry)
  }

  /** Going back to a message that was sent in a stricter mode brings that mode back. It never loosens one. */
  private afterRewind({ history, emit }: Thread): void {
    const then = activeEntries(history()).findLast((entry) => entry.type === 'mode')
    if (then && this.name === BUILD.name && then.name !== BUILD.name) emit(then)
  }

  private async requireMode(): Promise<void> {
    const { modes, skipped } = await this.refresh()
    // A file that is broken may have been meant to hold a built-in mode back.
    const broken = skipped.find(({ path }) =>
      path.toLowerCase().replaceAll('\\', '/').endsWith(`/modes/${this.name}.md`),
    )
    if (broken) throw new Refusal(`The mode "${this.name}" cannot be read from ${broken.path}. ${broken.reason}`)
    if (modes.some(({ name }) => name === this.name)) return
    throw new Refusal(`There is no mode "${this.name}". Choose one of: ${modes.map(({ name }) => name).join(', ')}.`)
  }

  private async listAgents(): Promise<string> {
    return `Roles for agent: ${this.roles.agents.map(({ name, description }) => (description ? `${name} (${description})` : name)).join('; ')}.`
  }

  private isComposing({ isSubAgent }: Turn): boolean {
    return !isSubAgent && this.name === 'compose'
  }

  private showPhase(turn: Turn): void {
    const work = this.work()
    const phase = this.isComposing(turn) ? this.composition.phase(work) : undefined
    if (phase !== work.phase) turn.emit({ type: 'work', work: { ...work, phase } })
  }

  private beforeStep(turn: Turn): Note[] {
    const { conversation, isSubAgent } = turn
    if (isSubAgent) {
      const { readOnly } = this.current
      return readOnly && !conversation.hasNote(KEY)
        ? [{ key: KEY, text: 'You cannot change anything. Read, and report.' }]
        : []
    }
    const { work, checkpoints } = conversation
    this.showPhase(turn)

    const notes: Note[] = []
    const { name, instructions } = this.mode
    const told = conversation.items.findLast((item) => item.kind === 'note' && item.key?.startsWith(KEY))
    const toldKey = told?.kind === 'note' ? told.key : undefined
    const hasNews = toldKey ? toldKey !== KEY + name : instructions !== ''
    const ending = toldKey ? `The mode is now ${name}, and the last mode's rules no longer apply.` : ''
    if (hasNews) notes.push({ key: KEY + name, text: [ending, instructions.trim()].filter(Boolean).join('\n') })

    const reminder = `approved:${checkpoints}`
    if (work.proposal?.approved && checkpoints > 0 && !conversation.noted.has(reminder)) {
      notes.push({
        key: reminder,
        text: `The ${work.proposal.noun} that the user approved is in ${work.proposal.path}`,
      })
    }
    return notes
  }
}
