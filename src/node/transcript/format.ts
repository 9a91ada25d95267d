/** A chat as it leaves the machine: text only, and already redacted. docs/sharing.md describes it. */
import * as z from 'zod/mini'

export const TRANSCRIPT_VERSION = 1
export const DEEPEST = 8
export const MOST_PARTS = 100_000

/** What lies deeper than a step, right after it, is the work of that step's sub-agent or workflow. */
const depth = z.int().check(z.gte(0), z.lte(DEEPEST))
const text = z.string()

const Part = z.discriminatedUnion('type', [
  z.object({ type: z.literal('user'), depth, text, attached: z.optional(text) }),
  z.object({ type: z.enum(['reply', 'notice']), depth, text }),
  z.object({
    type: z.literal('step'),
    depth,
    verb: text,
    subject: text,
    facts: text,
    failed: z.boolean(),
    diff: z.optional(text),
    output: z.optional(text),
  }),
])

/** Stops at the first fault, where the schema alone would list every one in a huge list. */
const areParts = (parts: unknown): boolean =>
  Array.isArray(parts) && parts.length <= MOST_PARTS && parts.every((part) => Part.safeParse(part).success)

export const Transcript = z.object({
  version: z.literal(TRANSCRIPT_VERSION),
  title: text,
  redacted: z.object({ secrets: z.int().check(z.gte(0)), paths: z.int().check(z.gte(0)) }),
  parts: z.pipe(z.any().check(z.refine(areParts)), z.array(Part)),
})

export type Part = z.infer<typeof Part>
export type Step = Extract<Part, { type: 'step' }>
export type Transcript = z.infer<typeof Transcript>
