import * as z from 'zod/mini'

export function setting<T extends z.ZodMiniType>(
  schema: T,
  description: string,
  fallback?: z.input<T>,
): z.ZodMiniOptional<T> {
  const optional = z.optional(schema)
  z.globalRegistry.add(optional, { description, default: fallback })
  return optional
}

export const url = z.url({ protocol: /^https?$/, error: 'expected a URL that starts with http:// or https://' })
export const count = z.int().check(z.positive())
export const dollars = z.number().check(z.nonnegative())
