/** One simple command: its assignments, its redirections, and the program, through whatever wraps it. */
import { resolve } from 'node:path'
import type { Assignment, Command } from 'unbash'
import { isFolder, within } from './disk'
import { examine } from './invocation'
import { type Arg, literal, type Stream, unclear } from './parts'
import type { Behaviour } from './programs/program'
import { redirect } from './redirections'
import { assignmentParts, either, initialScope, OPAQUE, type Scope, withVariable } from './scope'
import type { Exit, ScriptReader } from './script'
import { expandValue, expandWord, type WordContext } from './words'

const MAX_WRAPPERS = 20

export function simpleCommand(reader: ScriptReader, node: Command, scope: Scope, piped: Stream): Exit {
  const exits = reader.contexts(scope, piped).map((context): Exit => {
    const here = scope.cwds.length === 1 ? scope : { ...scope, cwds: [context.cwd] }
    const words = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) => {
      if (word.type === 'Word') return expandWord(word, context)
      const value = assignedValue(word, context)
      return { ...value, text: `${word.name}=${value.text}` }
    })
    let assigned = here
    for (const assignment of node.prefix.filter((item) => item.type === 'Assignment')) {
      const value = assignedValue(assignment, { ...context, variables: assigned.variables })
      // Before `read` it only says how to split the line.
      if (assignment.name === 'IFS' && words[0]?.text === 'read') continue
      reader.parts.push(...assignmentParts(assignment.name, value, words.length > 0))
      assigned = withVariable(assigned, assignment.name, value)
    }
    const { parts, input } = redirect(node.redirects, context, piped)
    reader.parts.push(...parts)
    const exit = words.length > 0 ? invoke(reader, words, here, input) : { ok: assigned, failed: assigned }
    // Some shells keep an assignment that precedes a builtin, and none runs a command whose redirection fails.
    if (words.length > 0 && assigned !== here)
      return { ...merge([exit, { ok: assigned, failed: assigned }]), output: exit.output }
    const diverted = node.redirects.some(
      ({ descriptor }) => descriptor?.type !== 'FileDescriptor' || descriptor.value !== 2,
    )
    const output = diverted ? { downloaded: exit.output?.downloaded } : exit.output
    return {
      ok: exit.ok,
      failed: node.redirects.length > 0 && parts.length > 0 ? either(here, exit.failed) : exit.failed,
      output,
    }
  })
  return exits.length === 1 && exits[0] ? exits[0] : merge(exits)
}

function assignedValue({ value, index, append }: Assignment, context: WordContext): Arg {
  if (index) context.doubt('It sets an element of an array, whose index could hide a command.')
  if (value.type === 'Word') {
    const expanded = expandValue(value, context)
    return append ? OPAQUE : expanded
  }
  context.doubt('It sets an array, which Tiller does not follow.')
  for (const element of value.elements) expandWord(element, context)
  return OPAQUE
}

function merge(exits: Exit[]): Exit {
  const join = (scopes: (Scope | undefined)[]): Scope | undefined => {
    const first = scopes.find(Boolean)
    return first && either(first, ...scopes)
  }
  const downloaded = exits.some(({ output }) => output?.downloaded)
  return {
    ok: join(exits.map(({ ok }) => ok)),
    failed: join(exits.map(({ failed }) => failed)),
    output: { downloaded },
  }
}

function invoke(reader: ScriptReader, words: Arg[], scope: Scope, input: Stream, depth = 0): Exit {
  const [cwd = ''] = scope.cwds
  const { parts, behaviour } = examine(words, cwd, input)
  reader.parts.push(...parts)
  const { sets = [], runs = [], script, inShell } = behaviour
  let after = scope
  for (const { name, value, exported } of sets) {
    reader.parts.push(...assignmentParts(name, value, exported))
    if (inShell) after = withVariable(after, name, value)
  }

  const inner = behaviour.cwd ? { ...scope, cwds: [resolve(within(cwd, behaviour.cwd.text))] } : scope
  const nested: (() => Exit)[] = runs.map((args) => () => {
    if (depth < MAX_WRAPPERS) return invoke(reader, args, inner, behaviour.input ?? input, depth + 1)
    reader.parts.push({ ...unclear('It nests too many wrappers to follow.'), kind: 'unread' })
    return {}
  })
  if (script !== undefined)
    nested.push(() => reader.read(script, inShell ? scope : childScope(cwd, behaviour), behaviour.input ?? input))
  if (nested.length === 0) return leave(behaviour, after, cwd)
  const exits = nested.map((run) => (inShell ? run() : reader.inSubshell(scope, run)))
  return { ...merge(exits), ...(inShell && exits[0]?.output ? { output: exits[0].output } : {}) }
}

/** A new shell sees none of this one's plain variables. */
function childScope(cwd: string, { parameters = [] }: Behaviour): Scope {
  return parameters.reduce((scope, value, index) => withVariable(scope, String(index), value), initialScope(cwd))
}

function leave({ movesTo, exits, output }: Behaviour, scope: Scope, cwd: string): Exit {
  if (exits) return {}
  if (!movesTo) return { ok: scope, failed: scope, output }
  const folder = resolve(within(cwd, movesTo.text))
  const moved = withVariable({ ...scope, cwds: [folder] }, 'OLDPWD', literal(cwd))
  return { ok: moved, failed: isFolder(folder) ? undefined : scope }
}
