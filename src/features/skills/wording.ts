/** What the model is told of skills. */
import { basename, dirname, join } from 'node:path'
import { clip, plural } from '../../core/text'
import { namesIn } from '../../node/documents'
import type { Skill } from './catalogue'

/** However many skills there are, they cost each request no more than this. */
const CATALOGUE_BYTES = 1100
const MAX_COMPANIONS = 15

export const listing = (skills: Skill[], width: number): string =>
  skills.map(({ name, description }) => `- ${name}: ${clip(description, width)}`).join('\n')

/** Descriptions if they fit, or else names, or else as many names as do. Search always covers them all. */
export function catalogueText(skills: Skill[]): string | undefined {
  if (skills.length === 0) return undefined
  const fits = (text: string): boolean => Buffer.byteLength(text) <= CATALOGUE_BYTES
  const described = [listing(skills, 250), listing(skills, 110)].find(fits)
  if (described) return `Skills, to load with the skill tool when one fits the task:\n${described}`
  let names = ''
  let shown = 0
  for (; shown < skills.length && fits(`${names}, ${skills[shown]?.name}`); shown++)
    names += `${names && ', '}${skills[shown]?.name}`
  const more = shown < skills.length ? `, and ${plural(skills.length - shown, 'other')}` : ''
  return `Skills, to search for or load with the skill tool when one may fit the task: ${names}${more}.`
}

export function instructionsOf({ name, body, path }: Skill, argument: string, isRestated: boolean): string {
  const folder = dirname(path)
  const companions = (namesIn(folder) ?? [])
    .filter((entry) => entry !== basename(path) && !entry.startsWith('.'))
    .flatMap((entry) => {
      const inner = namesIn(join(folder, entry)) ?? []
      return inner.length > 0 ? inner.map((each) => `${entry}/${each}`) : entry
    })
  const more = companions.length > MAX_COMPANIONS ? ', …' : ''
  const files =
    companions.length > 0 ? `\n\nIts files, in ${folder}: ${companions.slice(0, MAX_COMPANIONS).join(', ')}${more}` : ''
  const lead = isRestated
    ? `For reference, the skill "${name}" was loaded earlier. Follow it only for work that is not finished; do not start it again.`
    : `Follow the skill "${name}" for the request that it was loaded for.`
  return `${lead}\n\n${body.replaceAll('$ARGUMENTS', () => argument)}${files}`
}
