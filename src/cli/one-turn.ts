import { join } from 'node:path'
import { createDemo, DEMO_PROMPT } from '../features/demo'
import { DAMAGED } from '../node/session-log'
import { findCommand, helpText, TERMINAL_COMMANDS } from '../protocol/commands'
import type { Prompt, TurnEndEntry } from '../protocol/entries'
import type { SessionOptions, TillerSession } from '../wiring'
import { unmetGoal } from '../wiring/driving'
import { Local } from '../wiring/local'
import type { Missing } from '../wiring/models'
import { reportTrouble } from '../wiring/trouble'
import { logOf, setMode } from './chat'
import { eventPrinter, type Output, PIPED } from './events'
import { type Flags, flagLayers, UsageError } from './options'
import { printAside, printJson, printProposal, printSuggestions } from './print'

const EXIT_CODES: Record<TurnEndEntry['outcome'], number> = { done: 0, failed: 1, paused: 3, cancelled: 130 }

const HINTS: Partial<Record<Missing['what'], string>> = {
  model: ' Name one with --model or TILLER_MODEL.',
  key: ' You can also name another endpoint with --base-url, or try --demo.',
}

const outputHere = async (): Promise<Output> =>
  process.stdout.isTTY ? (await import('./render')).markdownOutput() : PIPED

export async function runPrompt(prompt: Prompt, flags: Flags, local: Local): Promise<number> {
  const own = findCommand(TERMINAL_COMMANDS, prompt.text)?.name
  if (own === 'help') return printHelp(local, flags)
  if (own) throw new UsageError(`/${own} works in a chat. Start one by running tiller with no prompt.`)
  const missing = local.models.missing()
  if (missing) throw new UsageError(missing.message + (HINTS[missing.what] ?? ''))
  return runTurn(prompt, flags, local)
}

async function printHelp(local: Local, { json }: Flags): Promise<number> {
  const session = local.openSession(logOf(local))
  const offer = await session.offer().finally(() => session.close())
  const more = TERMINAL_COMMANDS.map(({ name }) => `/${name}`).join(', ')
  const text = `${helpText([], offer)}\n\nWith no prompt, tiller starts a chat, which also has ${more}.`
  if (json) printJson({ type: 'report', text })
  else (await outputHere()).report(text)
  return 0
}

export async function runDemo(flags: Flags): Promise<number> {
  const demo = createDemo(join(__dirname, 'sample'), process.stdout.isTTY ? 30 : 0)
  try {
    printAside(
      `Scripted demo: no model is used. The tools are real, and work on a temporary copy.\n\n> ${DEMO_PROMPT}\n`,
    )
    const local = await Local.open({
      ...{ root: demo.root, assets: __dirname, overrides: await flagLayers({ yes: true }) },
      env: { ...process.env, ...demo.env },
      variables: demo.variables,
    })
    return await runTurn({ text: DEMO_PROMPT }, { json: flags.json }, local, { model: () => demo.model })
  } finally {
    demo.remove()
  }
}

async function runTurn(prompt: Prompt, flags: Flags, local: Local, own?: Partial<SessionOptions>): Promise<number> {
  reportTrouble(local.hub, printAside)
  const session = local.openSession(logOf(local, flags.resume), own)
  try {
    if (flags.resume && session.history().some((entry) => entry.type === 'notice' && entry.text === DAMAGED))
      printAside(DAMAGED)
    await setMode(session, flags.mode)
    return await converse(session, prompt, flags)
  } finally {
    await Promise.all([session.close(), local.close()])
  }
}

async function converse(session: TillerSession, prompt: Prompt, flags: Flags): Promise<number> {
  const output = await outputHere()
  let outcome: TurnEndEntry['outcome'] = 'failed'
  let [hasSuggested, isResumable] = [false, false]
  session.subscribe((event) => {
    if (event.type === 'workflow') isResumable = event.run.state !== 'done'
    hasSuggested ||= event.type === 'suggestion' || event.type === 'decided'
    if (event.type === 'turn_end') outcome = event.outcome
  })
  if (flags.json) printJson({ type: 'session', sessionId: session.id })
  session.subscribe(flags.json ? printJson : eventPrinter(output))

  // Closing stops the children too, and they can be resumed.
  let closing: Promise<void> | undefined
  const cancel = (): void => {
    closing ??= session.close()
  }
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, cancel)
  // The reader has gone, as with `| head`.
  process.stdout.on('error', cancel)
  const stepsBefore = session.conversation.steps
  session.send({ type: 'prompt', prompt })
  await session.children.settled()
  if (!flags.json) printProposal(session, output.report)
  if (!flags.json && hasSuggested) printSuggestions(session)
  if (isResumable && !flags.json) printAside(`To resume it: tiller workflow resume ${session.id}`)
  if (closing) return closing.then(() => EXIT_CODES.cancelled)
  return unmetGoal(session, stepsBefore) === undefined ? EXIT_CODES[outcome] : EXIT_CODES[outcome] || 1
}
