/** Evaluates an expression of find, so that whatever gets the names that it finds can be judged on them. */
import { basename } from 'node:path'
import { type Entry, isFolder, walk, within } from '../disk'
import { wildcard } from '../expansion'
import type { Work } from '../pacing'
import type { Arg } from '../parts'
import { MAX_NAMES } from './names'

export const ACTION = /^-(print|fprint|fls|ls|delete|exec|ok)/

export interface Term {
  name: string
  args: Arg[]
}

/** Every name that the expression may act on. */
export function* search(starts: string[], terms: Term[], cwd: string): Work<string[] | undefined> {
  const limit = Number(terms.findLast(({ name }) => name === '-maxdepth')?.args[0]?.text ?? Number.POSITIVE_INFINITY)
  const prunes = !terms.some(({ name }) => name === '-depth' || name === '-delete')
  const acts = terms.some(({ name }) => ACTION.test(name))
  const test = compile([...terms])
  const names: string[] = []
  const visit = (entry: Entry): boolean => {
    const { name, path, kind, depth } = entry
    const trial: Trial = { name, path, kind, depth, actedOn: false, pruned: false }
    const matches = test(trial, true)
    if (acts ? trial.actedOn : matches !== false) names.push(entry.path)
    return entry.kind === 'folder' && entry.depth < limit && !(prunes && trial.pruned) && names.length <= MAX_NAMES
  }
  for (const start of starts) {
    const folder = within(cwd, start)
    const prefix = start.replace(/\/$/, '')
    if (!visit({ name: basename(start), path: start, kind: isFolder(folder) ? 'folder' : 'file', depth: 0 })) continue
    const complete = yield* walk(folder, (entry) => visit({ ...entry, path: prefix + entry.path.slice(folder.length) }))
    if (!complete) return undefined
  }
  return names.length > MAX_NAMES ? undefined : names
}

interface Trial extends Entry {
  actedOn: boolean
  pruned: boolean
}

/** Undefined stands for "perhaps". `sure` says whether find certainly gets as far as this test. */
type Test = (trial: Trial, sure: boolean) => boolean | undefined

function compile(terms: Term[]): Test {
  const accept = (...names: string[]): boolean => names.includes(terms[0]?.name ?? '') && terms.shift() !== undefined
  /** `decisive` is the value of the left side that makes the right one needless. */
  const join =
    (left: Test, right: Test, decisive: boolean): Test =>
    (trial, sure) => {
      const first = left(trial, sure)
      if (first === decisive) return first
      const second = right(trial, sure && first !== undefined)
      return second === decisive || first !== undefined ? second : undefined
    }
  function or(): Test {
    const left = and()
    return accept('-o', '-or') ? join(left, or(), true) : left
  }
  function and(): Test {
    const left = unary()
    accept('-a', '-and')
    return terms[0] && !/^(\)|-or?)$/.test(terms[0].name) ? join(left, and(), false) : left
  }
  function unary(): Test {
    if (accept('!', '-not')) {
      const inner = unary()
      return (trial, sure) => {
        const value = inner(trial, sure)
        return value === undefined ? value : !value
      }
    }
    if (!accept('(')) return primary(terms.shift())
    const group = or()
    accept(')')
    return group
  }
  return or()
}

function primary({ name, args }: Term = { name: '-true', args: [] }): Test {
  const value = args[0]?.text ?? ''
  if (/^-i?(name|path)$/.test(name) && !value.includes('\\')) {
    const pattern = wildcard(value, name.startsWith('-i') ? 'i' : '')
    const onMatch = value.includes('[') ? undefined : true
    return (trial) => pattern.test(name.endsWith('name') ? trial.name : trial.path) && onMatch
  }
  if (name === '-type' && /^[fdl]$/.test(value))
    return ({ kind }) => ({ file: 'f', folder: 'd', link: 'l' })[kind] === value
  return (trial, sure) => {
    trial.actedOn ||= ACTION.test(name)
    trial.pruned ||= sure && name === '-prune'
    return /^-(prune|print0?|true|(min|max)depth)$/.test(name) || undefined
  }
}
