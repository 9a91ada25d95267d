/** Keeps a turn going until a condition is met. docs/goals.md has the rules. */
import { type Feature, type Note, Refusal } from '../../core/feature'
import { DEFAULT_GOAL_ROUNDS } from '../../core/settings'
import { plural } from '../../core/text'
import type { Turn } from '../../core/thread'
import { type Goal, goalProgress, type QueuedPrompt } from '../../protocol/entries'
import { reduceQueue } from '../../protocol/reduce'
import { check, type Ruling } from './check'
import { parseCondition, requireAllowed } from './condition'
import { activeGoal, inWords, news, statement, store, tell } from './state'

/** A model that only answers makes no steps, so the stuck detector has nothing to go by. */
const MAX_IDLE_ANSWERS = 3
/** These start no work, so they do not wait in the queue for a turn that the goal itself keeps going. */
const IMMEDIATE = /^\/goal(?:\s+(?:(clear|stop|cancel|off|end)|status|show))?$/i

/** A goal that was given up on gets its rounds anew. */
const resumed = (goal: Goal): Goal =>
  goal.stoppedAt === undefined ? goal : { ...goal, round: 0, stoppedAt: undefined }

export function goalFeature(maxRounds: () => number | undefined): Feature {
  /** Stored only after its message, so that rewinding the message takes it back. */
  let pending: Goal | undefined
  let queue: QueuedPrompt[] = []
  let running: Turn | undefined
  let checking: AbortController | undefined
  let idleAnswers = 0
  let hasHadGoal = false

  async function run(argument: string, turn: Turn, prompt: QueuedPrompt): Promise<string | undefined> {
    if (answerAtOnce(turn, prompt)) return undefined
    const rounds = maxRounds() ?? DEFAULT_GOAL_ROUNDS
    const isResume = argument.toLowerCase() === 'resume'
    const goal = isResume ? turn.conversation.work.goal : { ...parseCondition(argument), round: 0, rounds }
    if (!goal) throw new Refusal(inWords(goal))
    await requireAllowed(turn, goal)
    pending = { ...resumed(goal), rounds }
    return prompt.text
  }

  /** Says whether the message was one that starts no work. */
  function answerAtOnce(turn: Turn, { text, byAgent }: QueuedPrompt): boolean {
    const match = !byAgent && IMMEDIATE.exec(text.trim())
    if (!match) return false
    const { goal } = turn.conversation.work
    const clears = goal && match[1]
    if (clears) {
      store(turn, undefined)
      checking?.abort()
    }
    tell(turn, clears ? 'Goal cleared.' : inWords(goal))
    return true
  }

  function answerQueued(): void {
    // What is sent to a turn that has been stopped gets a turn of its own.
    if (!running || running.signal.aborted) return
    for (const prompt of queue) if (answerAtOnce(running, prompt)) running.emit({ type: 'unqueued', id: prompt.id })
  }

  /** Gives nothing if the goal was cleared meanwhile. */
  async function rule(turn: Turn, goal: Goal): Promise<Ruling | undefined> {
    checking = new AbortController()
    const { signal } = checking
    try {
      const ruling = await check({ ...turn, signal: AbortSignal.any([turn.signal, signal]) }, goal)
      return signal.aborted ? undefined : ruling
    } catch (error) {
      if (signal.aborted) return undefined
      throw error
    }
  }

  function whyGiveUp({ round, rounds }: Goal, { verdict }: Ruling): string | undefined {
    if (verdict === 'impossible') return 'The judge found that the goal cannot be met.'
    if (round >= rounds) return `The goal is still not met after ${plural(round, 'round')}.`
    if (idleAnswers < MAX_IDLE_ANSWERS) return undefined
    return `The goal is not met, and the model answered ${idleAnswers} times in a row without doing anything.`
  }

  function sendBack(turn: Turn, before: Goal, ruling: Ruling): Note {
    const goal = { ...before, verdict: ruling.reason }
    const why = whyGiveUp(goal, ruling)
    const next = why ? { ...goal, stoppedAt: turn.conversation.prompts.length } : { ...goal, round: goal.round + 1 }
    store(turn, next)
    // The command was a step like any other, and a run of them that gets nowhere is the stuck detector's to pause.
    if (goal.isCommand) for (const feature of turn.features) feature.afterStep?.(turn)
    if (why) throw new Error(`${why} ${ruling.reason}`)
    return {
      text: `The goal is not met. ${ruling.reason} Keep working on it.`,
      summary: `Goal not met. ${ruling.reason} ${goalProgress(next)}.`,
    }
  }

  return {
    commands: [{ name: 'goal', description: 'Keep working until a condition is met, or a `command` passes', run }],

    apply(entry): void {
      queue = reduceQueue(queue, entry)
      // Later, since the listeners have yet to hear of this entry.
      if (entry.type === 'queued') queueMicrotask(answerQueued)
      if (entry.type === 'work' && entry.work.goal) hasHadGoal = true
      if (entry.type === 'assistant' && !entry.byUser) idleAnswers = entry.calls.length > 0 ? 0 : idleAnswers + 1
    },

    async beforeTurn(): Promise<void> {
      pending = undefined
      idleAnswers = 0
    },

    afterPrompt(turn): void {
      if (!pending) return
      store(turn, pending)
      tell(turn, inWords(pending))
      turn.emit({ type: 'note', ...statement(pending) })
      pending = undefined
    },

    async beforeStep(turn): Promise<Note[]> {
      if (turn.isSubAgent) return []
      running = turn
      answerQueued()
      const { work, prompts } = turn.conversation
      // With no message since it was given up on, this is a retry.
      if (work.goal?.stoppedAt === prompts.length) store(turn, resumed(work.goal))
      return news(turn.conversation)
    },

    async beforeFinish(turn, notes): Promise<Note[]> {
      const goal = activeGoal(turn.conversation)
      const { proposal } = turn.conversation.work
      if (!goal || turn.isSubAgent || notes.length > 0 || (proposal && !proposal.approved)) return []
      const ruling = await rule(turn, goal)
      if (!ruling) return []
      if (ruling.verdict !== 'met') return [sendBack(turn, goal, ruling)]
      store(turn, undefined)
      tell(turn, `Goal met. ${ruling.reason}`)
      return []
    },

    async afterTurn(): Promise<void> {
      running = undefined
    },

    // The view knows the work as it stood at messages and steps, but a verdict comes between them.
    afterRewind(thread): void {
      if (hasHadGoal) store(thread, thread.conversation.work.goal)
    },
  }
}
