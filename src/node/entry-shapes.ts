/** What a stored entry must look like for its readers not to trip over it. A wrong number trips none, so is not checked. */
import * as z from 'zod/mini'
import type { Entry } from '../protocol/entries'
import { isDelta } from '../protocol/events'

type Shapes = Record<Entry['type'], z.ZodMiniType>

/** A new chat reads no entry, so it does not pay for building them. */
let shapes: Shapes | undefined

/** A kind that this version does not know passes, since every reader ignores it. */
export function isEntry(value: unknown): value is Entry {
  const entry: Entry = Object(value)
  if (typeof entry.type !== 'string' || isDelta(entry)) return false
  shapes ??= entryShapes()
  return shapes[entry.type]?.safeParse(entry).success ?? true
}

export function entryShapes(): Shapes {
  // Destructuring `z` would put all of it in the bundle.
  const [object, list, maybe] = [z.object, z.array, z.optional]
  const text = z.string()
  const [someText, texts, anObject] = [maybe(text), list(text), object({})]
  const location = object({ path: text, label: text })
  const label = object({ action: text, subject: text, location: maybe(location) })
  const diff = object({ type: z.literal('diff'), location, patch: text })
  const view = z.discriminatedUnion('type', [
    diff,
    object({ type: z.literal('text'), text }),
    object({ type: z.literal('terminal'), command: text, output: text }),
    object({ type: z.literal('locations'), locations: list(location) }),
  ])
  const memo = object({
    seen: maybe(object({ path: text })),
    skill: maybe(object({ name: text, argument: text })),
    activated: maybe(texts),
    cwd: someText,
  })
  const image = object({ mediaType: text, data: text })
  const attachments = maybe(
    list(object({ label: text, text: someText, location: maybe(location), image: maybe(image), memo: maybe(memo) })),
  )
  const prompt = { id: text, text, attachments }
  const version = maybe(object({ hash: text, mode: z.number() }))
  const places = { path: text, madeFolder: someText, movedFrom: someText }
  const files = list(object({ ...places, before: version, after: version, hunks: maybe(list(anObject)) }))
  const usage = maybe(anObject)

  return {
    prefix: object({ system: text, tools: list(object({ name: text, description: text, parameters: anObject })) }),
    queued: object({ prompt: object(prompt) }),
    unqueued: object({ id: text }),
    user: object(prompt),
    assistant: object({
      text,
      reasoning: someText,
      calls: list(object({ id: text, name: text, arguments: text, label })),
      replay: maybe(object({ origin: text })),
      usage,
    }),
    result: object({
      callId: text,
      outcome: z.enum(['ok', 'failed', 'error', 'denied', 'cancelled']),
      text,
      images: maybe(list(image)),
      memo: maybe(memo),
      facts: maybe(texts),
      view: maybe(view),
    }),
    note: object({ text, summary: someText, key: someText }),
    compaction: z.discriminatedUnion('kind', [
      object({ kind: z.literal('snip'), results: list(z.number()) }),
      object({ kind: z.literal('summary'), dropped: z.number(), checkpoint: text, summary: text, usage }),
    ]),
    question: object({
      question: z.discriminatedUnion('kind', [
        object({ kind: z.literal('permission'), id: text, label, reason: text, view: maybe(view) }),
        object({ kind: z.literal('choice'), id: text, text, options: texts }),
      ]),
    }),
    answer: object({ id: text, answer: object({ kind: text }) }),
    turn_end: object({ outcome: text, problem: maybe(object({ message: text, fixes: texts })) }),
    notice: object({ level: text, text, fixes: maybe(texts) }),
    report: object({ text }),
    title: object({ title: text }),
    mode: object({ name: text }),
    work: object({
      work: object({
        tasks: maybe(list(object({ id: text, title: text, status: text, after: maybe(texts) }))),
        proposal: maybe(object({ noun: text, title: text, path: text, mode: text })),
        notes: maybe(texts),
        phase: someText,
        goal: maybe(object({ condition: text, verdict: someText })),
      }),
    }),
    changing: object({ files }),
    changed: object({ files, uncovered: maybe(texts) }),
    kept: object({ path: someText, hunk: maybe(object({ version })) }),
    rewind: object({ id: text, files }),
    redo: object({ id: text }),
    stuck: object({ explanation: text, brief: text, steps: list(object({ label })), spent: anObject }),
    dismissed: anObject,
    checks: object({ state: text, command: someText }),
    harness: object({ name: text, thread: text, check: someText, failure: someText }),
    suggestion: object({ suggestion: object({ id: text, title: text, diff, before: text, after: text }) }),
    decided: object({ id: text }),
    spent: object({ usage: anObject }),
    delegated: object({
      child: object({ id: text, title: text, mode: text, state: text, files: texts, root: someText }),
      mail: maybe(object({ id: text, text })),
    }),
    workflow: object({
      run: object({ id: text, name: text, phases: texts, agents: anObject, spent: anObject, kept: maybe(texts) }),
    }),
    journal: object({ scope: text, key: text, forgets: maybe(texts) }),
    phase: object({ name: text }),
    child: object({ callId: text, entry: z.custom(isEntry) }),
  }
}
