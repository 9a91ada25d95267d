import * as z from 'zod/mini'
import type { Scope } from '../drive'
import type { Run } from '../run'
import { Place } from '../trees'

export interface Context {
  run: Run
  /** The same whenever the run is resumed. */
  key: string
  scope: Scope
}

export type Handler = (args: unknown[], context: Context) => Promise<unknown>

/** A script is not trusted, so its arguments are checked. JSON has made null of those that were undefined. */
export function handler<const Shapes extends z.ZodMiniType[]>(
  shapes: Shapes,
  work: (context: Context, ...args: { [N in keyof Shapes]: z.infer<Shapes[N]> }) => Promise<unknown>,
): Handler {
  return async (args, context) => {
    const checked = shapes.map((shape, index) => {
      const parsed = shape.safeParse(args[index] ?? undefined)
      if (parsed.success) return parsed.data
      const fields = parsed.error.issues.flatMap((issue) => ('keys' in issue ? issue.keys : issue.path.join('.') || []))
      throw new Error(
        `Argument ${index + 1} is missing or invalid${fields.length > 0 ? `: ${fields.join(', ')}` : ''}.`,
      )
    })
    return work(context, ...(checked as { [N in keyof Shapes]: z.infer<Shapes[N]> }))
  }
}

/** Options that may be left out. A misspelt one is an error, since it may have been meant to hold an agent back. */
export const options = <Shape extends z.core.$ZodShape>(
  shape: Shape,
): z.ZodMiniType<Partial<z.infer<z.ZodMiniObject<Shape>>>> =>
  z.prefault(z.partial(z.strictObject(shape) as z.ZodMiniObject), {}) as never

export const InPlace = options({ worktree: Place })
