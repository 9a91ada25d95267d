/** Finds the skills that are installed. */
import { basename, dirname, join } from 'node:path'
import type { Rule } from '../../core/settings'
import { oneLine } from '../../core/text'
import {
  type Document,
  documentLoader,
  flagField,
  namesIn,
  rulesField,
  type Skipped,
  textField,
} from '../../node/documents'

/** Earlier ones win. */
const MAKERS = ['.tiller', '.agents', '.claude', '.github']

export type Origin = 'project' | 'user' | 'built-in'

export interface Skill {
  name: string
  description: string
  argumentHint?: string
  body: string
  path: string
  origin: Origin
  /** Only the user may invoke it, and the model is never told of it. */
  userOnly: boolean
  /** From its own header. */
  rules: Rule[]
}

export interface Catalogue {
  skills: Skill[]
  skipped: Skipped[]
}

interface SkillPlaces {
  roots: readonly string[]
  tillerHome: string
  userHome: string
  builtIn: string
}

/** Each call looks at the disk again, and reads only what has changed. */
export function skillFinder({ roots, tillerHome, userHome, builtIn }: SkillPlaces): () => Promise<Catalogue> {
  const under = (base: string, makers: string[]): string[] => makers.map((maker) => join(base, maker, 'skills'))
  const places: [Origin, string[]][] = [
    ['project', roots.flatMap((root) => under(root, MAKERS))],
    ['user', [join(tillerHome, 'skills'), ...under(userHome, MAKERS.slice(1))]],
    ['built-in', [builtIn]],
  ]
  const loaders = places.map(([origin, folders]) => ({
    folders,
    load: documentLoader((document) => toSkill(document, origin)),
  }))

  return async () => {
    const byName = new Map<string, Skill>()
    const skipped: Skipped[] = []
    for (const { folders, load } of loaders) {
      const found = await load(folders.flatMap(skillFilesIn))
      for (const skill of found.loaded) {
        const first = byName.get(skill.name)
        if (!first) byName.set(skill.name, skill)
        // Overriding one from another place is meant. Two with one name side by side are not.
        else if (dirname(dirname(first.path)) === dirname(dirname(skill.path))) {
          skipped.push({ path: skill.path, reason: `Another skill beside it is also named "${skill.name}".` })
        }
      }
      skipped.push(...found.skipped)
    }
    return { skills: [...byName.values()], skipped }
  }
}

/** For a folder that cannot be read, it gives a path that will fail to load, and so be listed with the reason. */
function skillFilesIn(folder: string): string[] {
  return (namesIn(folder) ?? ['']).flatMap((name) => {
    const file = (namesIn(join(folder, name)) ?? ['SKILL.md']).find((each) => each.toLowerCase() === 'skill.md')
    return file ? join(folder, name, file) : []
  })
}

function toSkill(document: Document, origin: Origin): Skill {
  const { path, body } = document
  const given = textField(document, 'name') ?? basename(dirname(path))
  const name = given
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_:.-]+/gu, '-')
    .replace(/^[-.]+|[-.]+$/g, '')
  if (!name || name.length > 64)
    throw new Error(`"${oneLine(given, 80)}" is not a name of 1 to 64 letters, digits and hyphens.`)
  if (!body) throw new Error('It has no instructions below its header.')
  const firstParagraph = body
    .replace(/^#.*$/gm, '')
    .trim()
    .split(/\n\s*\n/, 1)
    .join('')
  return {
    name,
    description: oneLine(textField(document, 'description') ?? firstParagraph, 1024),
    argumentHint: textField(document, 'argumenthint'),
    body,
    path,
    origin,
    userOnly: flagField(document, 'disablemodelinvocation'),
    rules: rulesField(document).filter(({ kind }) => kind === 'skill'),
  }
}
