import type { Skill } from './catalogue'

const SLASH = /(?<=^|\s)\/([\p{L}\p{N}_:.-]*[\p{L}\p{N}])(?=$|\s|[.,;:!?](?:$|\s))/gu

const BEFORE_A_PATH = /\b(the|an?|at|on|in|from|under|to|cd|route|endpoint|path|url|get|post|put|patch|delete)\s+$/i
const AFTER_A_PATH = /^\s+(endpoint|route|page|path|url|folder|directory|returns|fails|gives)\b/i
const NEGATED = /\b(not|never|without|don['’]?t)\b[^.,;!?\n]*$/i

/** "POST /commit fails" and "do not run /commit" ask for no skill. */
function isRequest(before: string, after: string): boolean {
  if (!before.trim()) return true
  if (NEGATED.test(before)) return false
  return /^\s+(skill|command)\b/i.test(after) || !(BEFORE_A_PATH.test(before) || AFTER_A_PATH.test(after))
}

/** The skills that a message names with a slash, each with the text up to the next. Code and quotations are not searched. */
export function invocations(text: string, skills: Skill[]): { skill: Skill; argument: string }[] {
  const prose = text.replace(/```.*?(```|$)|`[^`\n]*`|(?<=^|\n)>[^\n]*/gs, (code) => '_'.repeat(code.length))
  const found = [...prose.matchAll(SLASH)].flatMap(({ 0: whole, 1: name = '', index }) => {
    const skill = skills.find((each) => each.name === name.toLowerCase())
    return skill &&
      isRequest(
        prose.slice(Math.max(0, index - 60), index),
        prose.slice(index + whole.length, index + whole.length + 20),
      )
      ? { skill, start: index, end: index + whole.length }
      : []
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
