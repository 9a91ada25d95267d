import type { Ranker } from '../../core/search'
import { type Clause, clauses } from '../../core/search/clauses'
import { isPair } from '../../core/search/terms'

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

/** How one clause fits one skill. Every measure is absolute, so it means the same among 3 skills as among 500. */
interface Fit<S> {
  skill: S
  /** About one for each telling word that they share, and one more for the skill's whole name. */
  evidence: number
  /** The share of the clause that the skill accounts for. */
  coverage: number
  certain: boolean
}

const LOAD = { evidence: 2.5, coverage: 0.7 }
/** The less evidence there is, the more of the clause a suggestion must account for. */
const SUGGEST = [
  { evidence: 1.25, coverage: 0.75 },
  { evidence: 2, coverage: 0.45 },
  { evidence: 3, coverage: 0.3 },
]
/** How far a skill must lead every other to be loaded. */
const LEAD = 0.75
const MOST_SUGGESTED = 2
const MOST_CLAUSES = 12
const CANDIDATES = 8

/** Words of any coding request. A small catalogue cannot show that they are common, so they are listed. */
const EVERYDAY = `add apply build change check create do edit find fix generate get give help improve keep look make move
  open put read remove rename run set take turn update use work write app application bug code component data error
  everything existing failure failing file first function good last new one page project real selection test text thing up user`
const EVERYDAY_WEIGHT = 0.25
/** A word that more skills than this share starts to count for less. */
const FEW_SKILLS = 4

/** Verbs that ask for a skill's work whatever it is, as "delete" and "show" do not. */
const MAKING = /^(?:add|an?|build|create|do|generate|give|make|prepare|run|set up|turn|use|write) /
/** The part of a description that says what the skill is not for. */
const EXCLUSION = /\b(?:do not|don't|never|not for)\b[^.]*/gi
const PATH = /[\w@~.-]*(?:\/[\w.-]+)+|[\w-]+(?:\.[a-z]\w*)+/g

/** Finds the skills that a prompt asks for. `ranker` indexes at least `skills`, and no other skill is returned. */
export function matchSkills<S extends Described>(
  skills: readonly S[],
  ranker: Ranker<S>,
  prompt: string,
): SkillMatch<S> {
  const offered = new Set(skills)
  const weigh = weigher(ranker)
  const fits = clauses(prompt)
    .slice(0, MOST_CLAUSES)
    .map((clause) => ({ ...clause, text: withoutPaths(clause.text, ranker) }))
    .flatMap((clause) =>
      ranker
        .search(clause.text)
        .filter(({ item }) => offered.has(item))
        .slice(0, CANDIDATES)
        .map(({ item }) => fitOf(item, clause, ranker, weigh)),
    )
    .filter((each) => each.certain || SUGGEST.some((bar) => reaches(each, bar)))
    .sort((a, b) => Number(b.certain) - Number(a.certain) || b.evidence - a.evidence)

  const confident = winner(fits)
  const others = new Set(fits.map(({ skill }) => skill).filter((skill) => skill !== confident))
  return { confident, suggested: [...others].slice(0, MOST_SUGGESTED) }
}

/** When two skills fit about as well, the choice is left to the model. */
function winner<S>([best, ...rest]: Fit<S>[]): S | undefined {
  if (!best?.certain) return undefined
  const rivalled = rest.some((other) => other.skill !== best.skill && best.evidence - other.evidence < LEAD)
  return rivalled ? undefined : best.skill
}

function fitOf<S extends Described>(skill: S, clause: Clause, ranker: Ranker<S>, weigh: Weigh): Fit<S> {
  const name = skill.name.toLowerCase()
  const nameTerms = ranker.terms(name)
  const known = new Set([...nameTerms, ...ranker.terms(skill.description.replace(EXCLUSION, ''))])
  const said = [...new Set(ranker.terms(clause.text))]
  const shared = weigh(said.filter((term) => known.has(term)))
  const named = nameTerms.length > 0 && nameTerms.every((term) => said.includes(term))
  const measures = { evidence: shared + (named ? Math.min(1, weigh(nameTerms)) : 0), coverage: shared / weigh(said) }

  const words = ` ${clause.text.replace(/[.!?]+$/, '')} `
  const calledFor = /^ (?:use|run|load|apply) /.test(words) && words.includes(` ${name} skill `)
  // As the verb, the name needs no other evidence: "commit this", but not "revert the commit".
  const commanded = words.startsWith(` ${name} `) && measures.coverage >= LOAD.coverage
  const [verb = ''] = said
  const described = (known.has(verb) || isPair(verb) || MAKING.test(clause.text)) && reaches(measures, LOAD)
  return { skill, ...measures, certain: clause.isRequest && (calledFor || commanded || described) }
}

function reaches(measures: typeof LOAD, bar: typeof LOAD): boolean {
  return measures.evidence >= bar.evidence && measures.coverage >= bar.coverage
}

type Weigh = (terms: readonly string[]) => number

/** Totals how much terms tell, at up to one each. */
function weigher<S>(ranker: Ranker<S>): Weigh {
  const everyday = new Set(ranker.terms(EVERYDAY))
  function weight(term: string): number {
    if (everyday.has(term) || /^\d+$/.test(term)) return EVERYDAY_WEIGHT
    const rarity = Math.min(1, Math.sqrt(FEW_SKILLS / ranker.frequency(term)))
    return Math.max(EVERYDAY_WEIGHT, isPair(term) ? rarity / 2 : rarity)
  }
  return (terms) => terms.reduce((total, term) => total + weight(term), 0)
}

/** The words in a path say nothing of the task, but its extension does if a skill mentions it. */
function withoutPaths<S>(text: string, ranker: Ranker<S>): string {
  return text.replace(PATH, (path) => {
    const extension = /\.(\w+)$/.exec(path)?.[1] ?? ''
    return ranker.terms(extension).some((term) => ranker.frequency(term) > 0) ? extension : 'file'
  })
}
