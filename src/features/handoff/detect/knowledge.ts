/** What the model has been shown in this turn, to tell news from what it already had. */
import type { Memo, ResultEntry } from '../../../protocol/entries'
import type { Location } from '../../../protocol/steps'
import { Recent } from './recent'
import { isLookup, type Step } from './step'

const RANGES_A_FILE = 20

export class Knowledge {
  private readonly files = new Recent<{ hash: string; ranges: [number, number][] }>()
  private readonly facts = new Recent<true>(4000)

  /** Takes in the result, and says whether any of it was new. */
  learn(step: Step, { memo, view }: ResultEntry): boolean {
    if (step.kind === 'read' && memo?.seen) return this.learnLines(memo.seen)
    if (view?.type === 'locations')
      return (
        view.locations.filter((place) => this.learnPlace(place)).length > 0 ||
        (view.omitted > 0 && this.isNew(step.call))
      )
    if (isLookup(step)) return !step.silent && this.isNew(step.result)
    // Success may print nothing, and yet each different command has done something.
    return this.isNew(step.failed ? step.result : step.call + step.result)
  }

  private learnLines({ path, hash, lines }: NonNullable<Memo['seen']>): boolean {
    if (!lines) return this.isNew(path + hash) && !this.files.has(path)
    const known = this.files.get(path)
    const ranges = known?.hash === hash ? known.ranges : []
    if (covers(ranges, ...lines)) return false
    this.files.set(path, { hash, ranges: [...ranges.slice(1 - RANGES_A_FILE), lines] })
    return true
  }

  private learnPlace({ path, line }: Location): boolean {
    const ranges = this.files.get(path)?.ranges
    const wasRead = ranges && (line === undefined || covers(ranges, line, line))
    return !wasRead && this.isNew(`${path}:${line}`)
  }

  private isNew(fact: string): boolean {
    const isNew = !this.facts.has(fact)
    this.facts.set(fact, true)
    return isNew
  }
}

const covers = (ranges: [number, number][], first: number, last: number): boolean =>
  ranges.some(([from, to]) => from <= first && to >= last)
