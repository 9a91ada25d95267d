/** One turn of an `Agent`, from opening its session to ending every process that it started. */
import { statSync } from 'node:fs'
import { aborted } from 'node:util'
import type { TillerSession } from '../wiring'
import { refuseTerminalCommand, switchMode } from '../wiring/driving'
import { reportTrouble, settingsTrouble } from '../wiring/trouble'
import { endingOf } from './ending'
import { translator } from './events'
import { openLocal, scripted } from './open'
import { answerTo } from './questions'
import { toolsFeature } from './tools'
import type { AgentEvent, ChatOptions, LLMOptions, Script } from './types'

export interface Request extends ChatOptions {
  cwd: string
  llm: LLMOptions | Script
  prompt: string
  signal: AbortSignal
  emit(event: AgentEvent): void
  /** The message is stored, in the chat with this id. */
  started(id: string): void
}

export type Ending = { answer: string } | { stuck: string; brief: string }

export async function chat(request: Request): Promise<Ending> {
  const { cwd, llm, settings, resume, tools = [], onQuestion, emit } = request
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`There is no folder ${cwd}.`)
  const features = [toolsFeature(tools)]
  const local = await openLocal(cwd, settings, typeof llm === 'function' ? {} : llm)
  try {
    const { models, store } = local
    const warn = (text: string): void => emit({ type: 'notice', level: 'warning', text })
    for (const text of settingsTrouble(local.config)) warn(text)
    reportTrouble(local.hub, warn)
    const model = typeof llm === 'function' && scripted(llm)
    const missing = !model && models.missing()
    if (missing) throw missing
    const session = local.openSession(resume === undefined ? store.create() : store.open(resume), {
      features,
      unattended: !onQuestion,
      ...(model && { model: () => model }),
    })
    return await converse(session, request)
  } finally {
    await local.close()
  }
}

async function converse(session: TillerSession, request: Request): Promise<Ending> {
  const { prompt, onQuestion, emit } = request
  const over = new AbortController()
  const signal = AbortSignal.any([request.signal, over.signal])
  // Closing stops the children too, and they can be resumed.
  const closed = aborted(signal, session).then(() => session.close())
  const translate = translator()
  try {
    await refuseTerminalCommand(session, prompt)
    if (request.mode !== undefined) switchMode(session, await session.offer(), request.mode, Error)
    signal.throwIfAborted()
    const ending = endingOf(session)
    session.subscribe((event) => {
      for (const translated of translate(event)) emit(translated)
      if (event.type !== 'question' || !onQuestion) return
      answerTo(event.question, onQuestion, signal)
        .then((answer) => session.send({ type: 'answer', id: event.question.id, answer }))
        .catch((error) => over.abort(error))
    })
    session.send({ type: 'prompt', prompt: { text: prompt } })
    request.started(session.id)
    await session.children.settled()
    signal.throwIfAborted()
    return ending()
  } finally {
    over.abort()
    await closed
  }
}
