/** JavaScript has no compiler to catch a misspelt name, which could be a limit that does not hold. */
export function checkOptions<Options extends object>(
  owner: string,
  given: Options,
  known: Record<keyof Options, true>,
): void {
  if (typeof given !== 'object' || given === null) throw new TypeError(`${owner} takes an object of options.`)
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(known, name))
  if (unknown !== undefined)
    throw new TypeError(`${owner} has no option "${unknown}". It has ${Object.keys(known).join(', ')}.`)
}
