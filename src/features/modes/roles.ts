/** The built-in modes and sub-agents, and those that people define in Markdown files. */
import { basename, dirname, join } from 'node:path'
import type { Role } from '../../core/role'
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
import compose from './compose.md'
import orchestrator from './orchestrator.md'
import plan from './plan.md'
import review from './review.md'

export interface Mode extends Role {
  /** The mode works towards a document for the user to approve. Approval lifts `readOnly`, or leads to another mode. */
  proposes?: { noun: string; next?: string }
}

export const BUILD: Mode = { name: 'build', description: 'Reads, edits and runs', instructions: '', rules: [] }

export const ORCHESTRATOR = 'orchestrator'

const MODES: Mode[] = [
  BUILD,
  {
    name: 'plan',
    description: 'Only reads, and ends in a plan for you to approve',
    instructions: plan,
    readOnly: 'Plan mode only reads. Put the change in the plan instead.',
    proposes: { noun: 'plan', next: 'build' },
    rules: [],
  },
  {
    name: 'compose',
    description: 'Agrees a spec with you, then delegates, verifies and reviews',
    instructions: compose,
    readOnly: 'In compose mode nothing is changed until the user has approved a spec.',
    proposes: { noun: 'spec' },
    rules: [],
  },
  {
    name: ORCHESTRATOR,
    description: 'Runs many tasks at once, each in a git worktree, and merges them',
    instructions: orchestrator,
    readOnly: 'The orchestrator only reads. Give this to a child with `session`.',
    rules: [],
  },
]

const AGENTS: Role[] = [
  {
    name: 'explore',
    description: 'only reads; several can run at once',
    instructions: 'Find out what was asked, and cite `path:line`. You cannot change anything.',
    readOnly: 'This sub-agent only reads.',
    rules: [],
  },
  {
    name: 'review',
    description: 'reviews a change; runs checks but makes no edits',
    instructions: review,
    rules: [{ kind: 'edit', pattern: '**', action: 'deny' }],
  },
]

export interface Roles {
  modes: Mode[]
  agents: Role[]
  skipped: Skipped[]
}

export const BUILT_IN_ROLES: Roles = { modes: MODES, agents: AGENTS, skipped: [] }

/** `folders` are Tiller's home and each project's `.tiller`. Later ones win. */
export function roleFinder(folders: string[], orchestrates: () => boolean): () => Promise<Roles> {
  const load = documentLoader((document) => ({
    ...toRole(document),
    isProjects: dirname(dirname(document.path)) !== folders[0],
  }))
  const filesIn = (kind: string): string[] =>
    folders.flatMap((folder) =>
      (namesIn(join(folder, kind)) ?? []).flatMap((name) => (/\.md$/i.test(name) ? join(folder, kind, name) : [])),
    )
  return async () => {
    const [modes, agents] = [await load(filesIn('modes')), await load(filesIn('agents'))]
    return {
      modes: combine(MODES, modes.loaded).filter(({ name }) => name !== ORCHESTRATOR || orchestrates()),
      agents: combine(AGENTS, agents.loaded),
      skipped: [...modes.skipped, ...agents.skipped],
    }
  }
}

function toRole(document: Document): Role {
  const name = basename(document.path).slice(0, -'.md'.length).toLowerCase().replace(/\s+/g, '-')
  return {
    name,
    description: oneLine(textField(document, 'description') ?? '', 200),
    instructions: document.body,
    model: textField(document, 'model'),
    readOnly: flagField(document, 'readonly') ? `"${name}" only reads.` : undefined,
    rules: rulesField(document),
  }
}

/** A file with a built-in's name adds to it, so that no project can make plan mode write. */
function combine<T extends Role>(builtIns: T[], defined: Role[]): (T | Role)[] {
  const byName = new Map(defined.map((role) => [role.name, role]))
  const extended = builtIns.map((builtIn) => {
    const own = byName.get(builtIn.name)
    byName.delete(builtIn.name)
    if (!own) return builtIn
    const instructions = [builtIn.instructions.trim(), own.instructions].filter(Boolean).join('\n\n')
    return {
      ...builtIn,
      instructions,
      model: own.model,
      isProjects: own.isProjects,
      readOnly: builtIn.readOnly ?? own.readOnly,
      rules: [...own.rules, ...builtIn.rules],
    }
  })
  return [...extended, ...byName.values()]
}
