/** A chat as it leaves the machine: text only, and already redacted. docs/sharing.md describes it. */
import * as z from 'zod/mini'

export const TRANSCRIPT_VERSION = 1
export const DEEPEST = 8
const MOST_PARTS = 100_000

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

export const Transcript = z.object({
  version: z.literal(TRANSCRIPT_VERSION),
  title: text,
  redacted: z.object({ secrets: z.int().check(z.gte(0)), paths: z.int().check(z.gte(0)) }),
  // Counted first, so that a huge list is refused without a look at each item.
  parts: z.pipe(z.array(z.any()).check(z.maxLength(MOST_PARTS)), z.array(Part)),
})

export type Part = z.infer<typeof Part>
export type Step = Extract<Part, { type: 'step' }>
export type Transcript = z.infer<typeof Transcript>
