/** Finds workflow scripts, and reads what they say of themselves without running them. */
import { readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { decode } from '../../core/encoding'
import { isSecretPath } from '../../core/policy/secrets'
import { formatSize, messageOf, oneLine } from '../../core/text'
import { namesIn } from '../../node/documents'
import { realPath } from '../../node/real-path'
import type { SkillInfo } from '../../protocol/offer'

const MAX_BYTES = 500_000
const META = /^[ \t]*export\s+const\s+meta\b/m

export interface Workflow extends SkillInfo {
  source: string
  /** Why it cannot be run. It still takes its name, so that what it overrides does not run in its place. */
  problem?: string
}

/** Later folders win. A file's name is its workflow's. */
export async function findWorkflows(folders: [string, Workflow['origin']][]): Promise<Workflow[]> {
  const found = new Map<string, Workflow>()
  for (const [folder, origin] of folders)
    for (const file of (namesIn(folder) ?? []).filter((name) => /^[^.].*\.js$/i.test(name))) {
      const name = file.slice(0, -'.js'.length).toLowerCase().replace(/\s+/g, '-')
      const path = join(folder, file)
      const read = await readScript(path).catch((error) => ({ source: '', description: '', problem: messageOf(error) }))
      found.set(name, { name, path, origin, ...read })
    }
  return [...found.values()]
}

async function readScript(path: string): Promise<Pick<Workflow, 'source' | 'description' | 'argumentHint'>> {
  const stats = statSync(path)
  if (stats.size > MAX_BYTES)
    throw new Error(`It is ${formatSize(stats.size)}, over the limit of ${formatSize(MAX_BYTES)}.`)
  const source = stats.isFile() && !isSecretPath(realPath(path)) && (await decode(readFileSync(path)))?.text
  const start = source ? source.search(META) : -1
  if (!source || start < 0) throw new Error('It needs `export const meta = { name, description }`.')
  const field = (name: string): string | undefined => {
    const literal = new RegExp(String.raw`\b${name}["']?\s*:\s*(["'\x60])((?:\\.|(?!\1)[^\\])*)\1`).exec(
      source.slice(start),
    )
    return literal?.[2] && oneLine(literal[2].replace(/\\(.)/g, '$1'), 200)
  }
  return { source, description: field('description') ?? '', argumentHint: field('argumentHint') }
}

/** Throws unless there is one of this name that can be run. */
export function workflowNamed(all: Workflow[], name: string): Workflow {
  const workflow = all.find((each) => each.name === name.toLowerCase())
  if (!workflow)
    throw new Error(`There is no workflow "${name}". There are: ${all.map((each) => each.name).join(', ')}.`)
  if (workflow.problem) throw new Error(`${workflow.path} cannot be run. ${workflow.problem}`)
  return workflow
}
