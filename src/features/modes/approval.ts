/** What becomes of a plan or a spec as the user's messages arrive. */
import { Refusal } from '../../core/feature'
import { hashText, readText } from '../../core/files'
import type { Turn } from '../../core/thread'
import type { Attachment, Entry, Proposal } from '../../protocol/entries'
import { BUILD, type Mode } from './roles'

export class Approval {
  /** The message that is being added is the approval. */
  private approving = false
  /** Of the document, as the message that is being added shows it. */
  private hash?: string
  /** The document that was made after the user last sent `/approve`, and which they therefore had not seen. */
  private unseen?: string
  /** Documents and approvals, each of which may be recorded more than once. */
  private readonly known = new Set<string>()

  apply(entry: Entry): void {
    const path = entry.type === 'work' ? entry.work.proposal?.path : undefined
    if (path && !this.known.has(path)) {
      this.known.add(path)
      this.unseen = path
    }
    if (entry.type === 'queued' && /^\s*\/approve\b/i.test(entry.prompt.text) && !this.known.has(entry.prompt.id)) {
      this.known.add(entry.prompt.id)
      this.unseen = undefined
    }
    if (entry.type === 'turn_end') Object.assign(this, { approving: false, hash: undefined })
  }

  /** Gives the message to send. */
  approve(proposal: Proposal | undefined, remark: string): string {
    if (!proposal || proposal.approved) throw new Refusal('There is no plan or spec waiting for approval.')
    if (proposal.path === this.unseen)
      throw new Refusal(`The ${proposal.noun} is new since you approved. Read it, then approve again.`)
    this.approving = true
    return `I approve the ${proposal.noun}. Carry it out. ${remark}`.trim()
  }

  /** The document as the user has left it, unsaved changes included, if the model has not seen it so. */
  async attach({ workspace, conversation }: Turn): Promise<Attachment[]> {
    const { proposal } = conversation.work
    const file = proposal && (await readText(workspace, proposal.path))
    this.hash = file && hashText(file.text)
    if (!proposal || !file || this.hash === proposal.hash) return []
    const { noun, path } = proposal
    return [{ label: `The ${noun}, as the user edited it`, location: { path, label: noun }, text: file.text }]
  }

  afterPrompt({ conversation: { work }, emit }: Turn, current: Mode, modes: Mode[]): void {
    const { proposal: before } = work
    if (!before) return
    const madeIn = modes.find(({ name }) => name === before.mode)
    const working = madeIn?.proposes
      ? (madeIn.proposes.next ?? madeIn.name)
      : current.readOnly
        ? BUILD.name
        : current.name
    // It lapses once the work is reported, or the user has gone on in a mode that it has nothing to do with.
    const isLive = current.name === (before.approved ? working : before.mode) && work.phase !== 'report'
    const { approving, hash = before.hash } = this
    const proposal = approving ? { ...before, hash, approved: true } : isLive ? { ...before, hash } : undefined
    this.approving = false
    if (approving || proposal?.hash !== before.hash) emit({ type: 'work', work: { ...work, proposal } })
    if (approving && working !== current.name) emit({ type: 'mode', name: working })
  }
}
