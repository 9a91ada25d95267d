/** Reads each line in the light of those before it: whether it is noise, and how much it matters. */
import { type Mark, markOf, shapeOf, startsQuote } from './marks'

export type Noise = 'pass' | 'progress' | 'library' | 'similar'

/** What wins when there is not room for everything, best first. */
export const RANKS = ['failure', 'context', 'warning', 'repeat'] as const
export type Rank = (typeof RANKS)[number]

export interface Line {
  text: string
  /** Its place in the whole output, from 1. */
  number: number
  noise?: Noise
  /** It belongs to the line before, and is folded if that is. */
  attached?: boolean
  rank?: Rank
}

/** Lines after a failure or a warning that are its context even if they are not indented. */
const NEARBY = 12
/** More passes in a row than this are results again, and not part of a quotation. */
const LONGEST_QUOTE = 40
const REMEMBERED_FAILURES = 2000
const REPEATS = 10
const STEPS_OF_A_REPORT = 20

interface Problem {
  rank: Rank
  indent: number
  number: number
  /** Whether every line since has been indented under it. */
  open: boolean
  /** How many more lines that look like noise are taken as quoted. */
  quoted: number
}

export class Reader {
  private number = 0
  private passes = 0
  private steps = 0
  private hasTotals = false
  private problem?: Problem
  /** The last line, if it was noise that can have a block under it. */
  private owner?: { noise: Noise; indent: number; inBlock: boolean }
  private shape?: string
  /** That of the last frame, while the lines are those of a stack. */
  private frameIndent?: number
  private readonly failures = new Map<string, number>()

  /** Lines that are merely alike are noise only in a build. Anywhere else they may be someone's debug prints. */
  constructor(private readonly isBuild: boolean) {}

  /** Whether the output so far is that of a test run or a build, whatever the command. */
  get isReport(): boolean {
    return (this.hasTotals && this.passes > 0) || this.steps >= STEPS_OF_A_REPORT
  }

  /** That of the failure or warning to which the next line may belong. */
  get following(): Rank | undefined {
    return this.problem?.rank
  }

  skip(lines: number): void {
    this.number += lines
    Object.assign(this, { problem: undefined, owner: undefined, shape: undefined, frameIndent: undefined })
  }

  read(text: string): Line {
    const number = ++this.number
    const unindented = text.trimStart()
    const indent = text.length - unindented.length
    const body = unindented.trimEnd()
    const mark = markOf(body, this.isBuild)
    if (this.isAttached(mark, body, indent)) return { text, number, noise: this.owner?.noise, attached: true }
    if (mark === 'totals') this.hasTotals = true
    this.follow(mark, body, indent)
    const shape = this.isBuild && mark === 'plain' && !this.problem?.open ? shapeOf(body) : undefined
    const noise = shape && shape === this.shape ? 'similar' : this.noiseOf(mark)
    this.shape = shape
    if (mark === 'library' || mark === 'location') this.frameIndent = indent
    else if (mark !== 'plain' || indent <= (this.frameIndent ?? 0)) this.frameIndent = undefined
    this.owner = noise && { noise, indent, inBlock: noise === 'library' }
    if (noise === 'pass') this.passes++
    if (noise === 'progress') this.steps++
    return { text, number, noise, rank: noise ? undefined : this.rankOf(mark) }
  }

  /** A blank line after noise, the YAML under a pass, or the source under a frame. */
  private isAttached(mark: Mark, body: string, indent: number): boolean {
    const { owner } = this
    if (!owner || mark === 'failure' || mark === 'warning' || mark === 'location') return false
    if (mark === 'blank') return owner.noise !== 'library'
    if (indent <= owner.indent || !(owner.inBlock || body === '---')) return false
    owner.inBlock = body !== '...'
    return true
  }

  /** Keeps track of the failure or warning that the lines belong to. */
  private follow(mark: Mark, body: string, indent: number): void {
    if (mark === 'blank') return
    const { problem, number } = this
    if (problem && indent <= problem.indent && !startsQuote(body)) problem.open = false
    const isInFailure = problem?.open && problem.rank !== 'warning'
    if (mark === 'failure' || (mark === 'warning' && !isInFailure)) {
      const rank = mark === 'warning' ? 'warning' : this.isRepeat(body) ? 'repeat' : 'failure'
      const outer = isInFailure ? problem.indent : indent
      this.problem = { rank, indent: outer, number, open: true, quoted: body.endsWith(':') ? LONGEST_QUOTE : 0 }
    } else if (!problem) return
    else if (mark === 'pass' || mark === 'progress') {
      if (!problem.open || problem.quoted-- <= 0) this.problem = undefined
    } else if (startsQuote(body)) Object.assign(problem, { open: true, quoted: LONGEST_QUOTE })
    else if (body.startsWith('at ')) problem.quoted = 0
    else if (!problem.open && number - problem.number > NEARBY) this.problem = undefined
  }

  private noiseOf(mark: Mark): Noise | undefined {
    if (mark === 'pass' || mark === 'progress') return this.problem ? undefined : mark
    // The top frame says where it was thrown, so it stays whoever owns it.
    return mark === 'library' && this.frameIndent !== undefined ? mark : undefined
  }

  private rankOf(mark: Mark): Rank | undefined {
    const { problem } = this
    if (mark === 'totals') return problem?.rank === 'repeat' ? 'repeat' : 'context'
    if (!problem) return mark === 'location' ? 'warning' : undefined
    if (problem.rank !== 'failure') return problem.rank
    const isNear = this.number - problem.number <= NEARBY
    if (mark === 'failure' || (mark === 'location' && isNear)) return 'failure'
    return isNear || mark === 'location' ? 'context' : 'warning'
  }

  /** An error that is logged thousands of times must not crowd out the one that comes once. */
  private isRepeat(body: string): boolean {
    const shape = body.slice(0, 200).split(/\d+/).join('0')
    const count = (this.failures.get(shape) ?? 0) + 1
    if (this.failures.size >= REMEMBERED_FAILURES) this.failures.clear()
    this.failures.set(shape, count)
    return count > REPEATS
  }
}
