/** Makes a part of one program and its arguments. */
import { existsSync } from 'node:fs'
import { oneLine } from '../text'
import { accessOf, type Use, uses } from './access'
import { within } from './disk'
import { proposeGrant } from './grants'
import { type Arg, literal, type Part, type Stream, spell, texts } from './parts'
import { behaviourOf } from './programs'
import type { Behaviour } from './programs/program'

/** Only here is a program that is named by its path surely the one that the name suggests. */
const SYSTEM_PROGRAM = /^(\/usr)?\/bin\/[\w[-]+$/

export function examine(words: Arg[], cwd: string, input: Stream): { parts: Part[]; behaviour: Behaviour } {
  const [program = literal(''), ...args] = words
  // Some disks ignore case, so `RM` may well be `rm`. It may also be anything else.
  const name = program.text.replace(/^.*[/\\]|\.(exe|com)$/gi, '').toLowerCase()
  const genuine = program.text === name || SYSTEM_PROGRAM.test(program.text)
  const known = behaviourOf({ name, program, args, cwd, input })
  const behaviour: Behaviour = genuine
    ? known
    : { ...known, reads: false, inShell: false, movesTo: undefined, exits: false }

  const text = spell(texts(words))
  const mentions = behaviour.reads && !behaviour.unclear ? [] : mentioned(words, cwd)
  const { files, problem } = accessOf([...(behaviour.files ?? []), ...mentions], cwd)
  const part: Part = {
    text,
    aliases: [spell([name, ...texts(args)]), ...(behaviour.alias ? [behaviour.alias] : [])],
    ...classify(behaviour, text, problem),
    files,
    revealed: behaviour.revealed,
  }
  if (part.kind === 'acts') {
    part.grant = proposeGrant(words)
    part.files.push({ mode: 'list', path: cwd })
  }
  return { parts: [part, ...(behaviour.parts ?? [])], behaviour }
}

function classify(
  { blocked, hidden, unclear, reads, does }: Behaviour,
  text: string,
  problem?: Pick<Part, 'kind' | 'reason'>,
): Pick<Part, 'kind' | 'reason'> {
  const subject = `"${oneLine(text, 60)}"`
  if (blocked) return { kind: 'blocked', reason: `${subject} ${blocked}.` }
  if (problem?.kind === 'blocked') return problem
  if (hidden) return { kind: 'hidden', reason: `${subject} ${hidden}.` }
  if (unclear) return { kind: 'unclear', reason: `${subject} ${unclear}.` }
  if (problem) return problem
  return reads ? { kind: 'reads' } : { kind: 'acts', reason: `${subject} ${does ?? 'is not known to be read-only'}.` }
}

/** The files that arguments name, also as in `--env-file=.env`, `-d @.env` and `HEAD:.env`. */
function mentioned(words: Arg[], cwd: string): Use[] {
  const names = new Set(words.flatMap(({ text }) => [text, text.replace(/^.*[=@:]|^-\w/s, '')]))
  return uses('mention', [...names].filter((name) => name && existsSync(within(cwd, name))).map(literal))
}
