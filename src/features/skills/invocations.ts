import type { Skill } from './catalogue'

const SLASH = /(?<=^|\s)\/([\p{L}\p{N}_:.-]*[\p{L}\p{N}])(?=$|\s|[.,;:!?](?:$|\s))/gu

/** The skills that a message names with a slash, each with the text up to the next. Code is not searched. */
export function invocations(text: string, skills: Skill[]): { skill: Skill; argument: string }[] {
  const prose = text.replace(/```.*?(```|$)|`[^`\n]*`/gs, (code) => '_'.repeat(code.length))
  const found = [...prose.matchAll(SLASH)].flatMap(({ 0: whole, 1: name = '', index }) => {
    const skill = skills.find((each) => each.name === name.toLowerCase())
    return skill ? { skill, start: index, end: index + whole.length } : []
  })
  return found
    .map(({ skill, end }, index) => ({ skill, argument: text.slice(end, found[index + 1]?.start).trim() }))
    .filter(({ skill }, index) => found.findIndex((first) => first.skill === skill) === index)
}

/** The name after the slash that a message starts with, unless it is a path. */
export function leadingName(text: string): string | undefined {
  const [first] = text.trimStart().matchAll(SLASH)
  return first?.index === 0 ? first[1]?.toLowerCase() : undefined
}

/** The name that is a slip of the finger away from this one, if there is one. */
export async function nearestName(name: string, names: string[]): Promise<string | undefined> {
  const { closest, distance } = await import('fastest-levenshtein')
  const nearest = names.length > 0 ? closest(name, names) : undefined
  return nearest && distance(name, nearest) <= (name.length > 4 ? 2 : 1) ? nearest : undefined
}
