/** Pauses a turn that is getting nowhere, and says what was checked after each answer. docs/stuck.md has the rules. */
import { type Feature, type Note, Paused, Refusal, RUN_CHECKS } from '../../../core/feature'
import { shortPath } from '../../../core/paths'
import { parseCommand } from '../../../core/shell'
import { oneLine } from '../../../core/text'
import type { Turn } from '../../../core/thread'
import type { Result } from '../../../core/tool'
import type { Workspace } from '../../../core/workspace'
import type { StuckEntry } from '../../../protocol/entries'
import { stepLine } from '../../../protocol/stuck'
import { describeRun } from '../commands'
import { testCommand, testScript } from '../suite'
import { evidenceOf } from './evidence'
import { Monitor } from './monitor'
import type { Finding } from './step'
import { echoFinder } from './stream'
import { timesWanted, waivesTests, wantsRepetition } from './wishes'

const REMINDER: Note = {
  text: 'You changed source files, and no test has run since. Run the tests now, and report what they say.',
  summary: 'Reminded the model to run the tests',
}

/** The user asked for one command to be run so many times. A miscount by one is no loop. */
function wasAskedFor({ steps }: Finding, { conversation }: Turn): boolean {
  const isOneCommand = steps.every(({ label }) => label.action === 'run' && label.subject === steps[0]?.label.subject)
  return isOneCommand && steps.length <= timesWanted(conversation.prompts.at(-1)?.text ?? '') + 1
}

export function stuckFeature(workspace: Workspace): Feature {
  const monitor = new Monitor((path) => shortPath(workspace.roots, path))
  const { verification } = monitor
  /** How the turn is about to end, as far as is known. */
  let ending: { answered?: boolean; evidence?: StuckEntry } = {}

  /** A check that came with an edit would make the edit again. */
  const repeatable = (check?: string): string | undefined =>
    monitor.runs.get(check ?? '')?.edits.length ? undefined : check

  function pause(turn: Turn, finding: Finding, suite = monitor.script.length > 0 ? 'npm test' : undefined): Paused {
    const evidence = evidenceOf(turn, finding, monitor, repeatable(finding.check ?? verification.lastCheck) ?? suite)
    if (!turn.isSubAgent) ending.evidence = evidence
    return new Paused(evidence)
  }

  /** The command that the model should have run, if nothing excuses it. */
  async function owedTests(turn: Turn): Promise<string | undefined> {
    const { prefix, prompts } = turn.conversation
    if (verification.untested.length === 0 || verification.isRefused) return undefined
    // The system prompt holds the project's rules.
    if (waivesTests([prefix?.system ?? '', ...prompts.map(({ text }) => text), ...monitor.answers])) return undefined
    const suite = await testCommand(workspace, turn.signal)
    if (!suite) return undefined
    const { kind } = await turn.policy({
      command: await parseCommand(suite, workspace.roots[0], workspace.shell.syntax),
    })
    return kind === 'deny' || (kind === 'ask' && turn.unattended) ? undefined : suite
  }

  /** Commands see the disk, so they have not seen an edit that is still only in the editor. */
  async function hasUnsavedEdits(edited: Set<string>): Promise<boolean> {
    const unsaved = (await workspace.editor?.unsaved())?.keys() ?? []
    return [...unsaved].some((path) => edited.has(shortPath(workspace.roots, path)))
  }

  async function handOff(_: string, turn: Turn): Promise<undefined> {
    if (turn.conversation.prompts.length === 0) throw new Refusal('There is no work to hand off yet.')
    const finding: Finding = { pattern: 'requested', explanation: 'You asked to hand this work off.', steps: [] }
    const check = repeatable(verification.lastCheck) ?? (await testCommand(workspace, turn.signal))
    turn.emit(evidenceOf(turn, finding, monitor, check))
    return undefined
  }

  return {
    commands: [{ name: 'handoff', description: 'Hand this work to another agent or model', run: handOff }],

    apply(entry): void {
      monitor.apply(entry)
      // The result of what the user had done, such as a handoff, is that turn's answer.
      if (entry.type === 'assistant' && entry.byUser) ending.answered = true
    },

    async beforeTurn(): Promise<void> {
      ending = {}
      monitor.beginTurn(await testScript(workspace, workspace.roots[0]))
    },

    async aroundCall({ command, mcp }, _, run): Promise<Result> {
      if (mcp && !mcp.readOnly) monitor.noteOtherWriter()
      if (command) {
        const script = command.readOnly ? [] : await testScript(workspace, command.cwd)
        monitor.noteRun(describeRun(command, [...monitor.script, ...script]))
      }
      return run()
    },

    watchReply(turn): (kind: 'text' | 'reasoning', delta: string) => Paused | undefined {
      if (!turn.isSubAgent) ending = {}
      const wanted = wantsRepetition(turn.conversation.prompts.at(-1)?.text ?? '')
      const finders = { text: echoFinder(wanted), reasoning: echoFinder(wanted) }
      let paused: Paused | undefined
      return (kind, delta) => {
        const echo = paused ? undefined : finders[kind](delta)
        if (!echo) return paused
        const what = kind === 'text' ? 'answer' : 'reasoning'
        const explanation = `The model's ${what} repeated itself ${echo.times} times: "${oneLine(echo.text, 80)}"`
        paused = pause(turn, { pattern: 'repetition', explanation, steps: [] })
        return paused
      }
    },

    afterStep(turn): void {
      const { finding } = monitor.watch(turn.startedBy)
      if (finding && !wasAskedFor(finding, turn)) throw pause(turn, finding)
    },

    async beforeFinish(turn, notes): Promise<Note[]> {
      if (turn.isSubAgent) return []
      ending.answered = true
      const suite = await owedTests(turn)
      if (!suite) return []
      if (!verification.isReminded) {
        verification.isReminded = true
        return notes.some(({ key }) => key === RUN_CHECKS) ? [] : [REMINDER]
      }
      if (notes.length > 0) return []
      const explanation = 'The model finished without running the tests after its changes, although it was reminded.'
      throw pause(turn, { pattern: 'unverified', explanation, steps: verification.untested }, suite)
    },

    async afterTurn({ emit, signal, conversation }): Promise<void> {
      const { answered, evidence } = ending
      if (signal.aborted) return
      const badge = answered && verification.badge()
      if (badge) emit((await hasUnsavedEdits(conversation.edited)) ? { type: 'checks', state: 'unverified' } : badge)
      if (!evidence) return
      const steps = new Set(evidence.steps.map((step) => `- ${stepLine(step)}`))
      emit({ type: 'note', text: [`You were paused as stuck. ${evidence.explanation}`, ...steps].join('\n') })
    },
  }
}
