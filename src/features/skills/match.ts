import type { Ranker } from '../../core/search'

export interface Described {
  name: string
  description: string
}

export interface SkillMatch<S> {
  /** Sure enough to load without asking. */
  confident?: S
  /** Worth a mention to the model. */
  suggested: S[]
}

/** Finds the skills that a prompt asks for. `ranker` indexes `skills`. */
export function matchSkills<S extends Described>(
  skills: readonly S[],
  ranker: Ranker<S>,
  prompt: string,
): SkillMatch<S> {
  const said = new Set(ranker.terms(prompt.slice(0, 1000)))
  const named = ranker
    .search(prompt, 5)
    .map(({ item }) => item)
    .filter((skill) => skills.includes(skill) && ranker.terms(skill.name).every((term) => said.has(term)))
  const shared = (skill: S): number => new Set(ranker.terms(skill.description).filter((term) => said.has(term))).size
  const confident = named.find((skill) => shared(skill) >= 4)
  return { confident, suggested: named.filter((skill) => skill !== confident).slice(0, 2) }
}
