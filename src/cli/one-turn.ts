import { join } from 'node:path'
import { createDemo, DEMO_PROMPT } from '../features/demo'
import { type Config, loadConfig } from '../node/config'
import type { TurnEndEntry } from '../protocol/entries'
import type { TillerSession } from '../wiring'
import type { Missing } from '../wiring/models'
import { hubHere, reportTrouble } from './mcp'
import { accountsHere, modelsHere, type Options, openHere } from './open'
import { type Flags, flagLayers, UsageError } from './options'
import { printAside, printJson, printProposal, printSuggestions, textPrinter } from './print'

const EXIT_CODES: Record<TurnEndEntry['outcome'], number> = { done: 0, failed: 1, paused: 3, cancelled: 130 }

const HINTS: Partial<Record<Missing['what'], string>> = {
  model: ' Name one with --model or TILLER_MODEL.',
  key: ' You can also name another endpoint with --base-url, or try --demo.',
}

export async function runPrompt(prompt: string, flags: Flags, config: Config): Promise<number> {
  const accounts = accountsHere(config)
  const models = await modelsHere(config, flags, accounts)
  const missing = models.missing()
  if (missing) throw new UsageError(missing.message + (HINTS[missing.what] ?? ''))
  return runTurn(prompt, flags, config, { models, accounts, env: process.env })
}

export async function runDemo(flags: Flags): Promise<number> {
  const demo = createDemo(join(__dirname, 'sample'), process.stdout.isTTY ? 30 : 0)
  try {
    printAside(
      `Scripted demo: no model is used. The tools are real, and work on a temporary copy.\n\n> ${DEMO_PROMPT}\n`,
    )
    const overrides = await flagLayers({ yes: true })
    const config = await loadConfig({ env: { TILLER_HOME: demo.home }, root: demo.root, overrides })
    return await runTurn(DEMO_PROMPT, { json: flags.json }, config, {
      models: { get: () => demo.model, keys: new Set() },
      env: { ...process.env, ...demo.env },
    })
  } finally {
    demo.remove()
  }
}

async function runTurn(
  text: string,
  flags: Flags,
  config: Config,
  parts: Options & { env: NodeJS.ProcessEnv },
): Promise<number> {
  const hub = hubHere(config, parts.env)
  reportTrouble(hub)
  const session = openHere(config, { ...parts, id: flags.resume, hub })
  try {
    return await converse(session, text, flags)
  } finally {
    await Promise.all([session.close(), hub.close()])
  }
}

async function converse(session: TillerSession, text: string, flags: Flags): Promise<number> {
  const mode = flags.mode?.toLowerCase()
  const modes = mode ? (await session.offer()).modes.map(({ name }) => name) : []
  if (mode && !modes.includes(mode))
    throw new UsageError(`There is no mode "${mode}". Choose one of: ${modes.join(', ')}.`)

  let outcome: TurnEndEntry['outcome'] = 'failed'
  let [hasSuggested, isResumable] = [false, false]
  session.subscribe((event) => {
    if (event.type === 'workflow') isResumable = event.run.state !== 'done'
    hasSuggested ||= event.type === 'suggestion' || event.type === 'decided'
    if (event.type === 'turn_end') outcome = event.outcome
  })
  if (flags.json) printJson({ type: 'session', sessionId: session.id })
  session.subscribe(flags.json ? printJson : textPrinter())

  // Closing stops the children too, and they can be resumed.
  let closing: Promise<void> | undefined
  const cancel = (): void => {
    closing ??= session.close()
  }
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, cancel)
  // The reader has gone, as with `| head`.
  process.stdout.on('error', cancel)
  const stepsBefore = session.conversation.steps
  if (mode) session.send({ type: 'configure', mode })
  session.send({ type: 'prompt', prompt: { text } })
  await session.children.settled()
  if (!flags.json) printProposal(session)
  if (!flags.json && hasSuggested) printSuggestions(session)
  if (isResumable && !flags.json) printAside(`To resume it: tiller workflow resume ${session.id}`)
  if (closing) return closing.then(() => EXIT_CODES.cancelled)
  const { work, steps } = session.conversation
  // Work that ends on a plan to approve has not met its goal.
  const isUnmet = work.goal && work.goal.stoppedAt === undefined && steps > stepsBefore
  return isUnmet ? EXIT_CODES[outcome] || 1 : EXIT_CODES[outcome]
}
