/** Finds workflow scripts, and reads what they say of themselves without running them. */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { isSecretPath } from '../../core/policy/secrets'
import { messageOf, oneLine } from '../../core/text'
import { namesIn } from '../../node/documents'
import { realPath } from '../../node/real-path'
import { readUserFile } from '../../node/user-files'
import type { SkillInfo } from '../../protocol/offer'
import type { Script } from './sandbox/messages'

const MAX_BYTES = 500_000
const META = /^[ \t]*export\s+const\s+meta\b/m

/** Has the `meta` of each built-in, so that listing them opens no script. `npm run generate` writes it. */
const INDEX = 'index.json'

export interface Workflow extends SkillInfo {
  /** Why it cannot be run. It still takes its name, so that what it overrides does not run in its place. */
  problem?: string
}

type Meta = Pick<Workflow, 'name' | 'description' | 'argumentHint'>

/** Later folders win, and all win over the built-ins. A file's name is its workflow's. */
export async function findWorkflows(builtIn: string, folders: [string, Workflow['origin']][]): Promise<Workflow[]> {
  const found = new Map<string, Workflow>()
  for (const meta of JSON.parse(readFileSync(join(builtIn, INDEX), 'utf8')) as Meta[])
    found.set(meta.name, { ...meta, path: join(builtIn, `${meta.name}.js`), origin: 'built-in' })
  for (const [folder, origin] of folders)
    for (const file of (namesIn(folder) ?? []).filter((name) => /^[^.].*\.js$/i.test(name))) {
      const name = file.slice(0, -'.js'.length).toLowerCase().replace(/\s+/g, '-')
      const path = join(folder, file)
      const meta = await readSource(path).then(metaOf, (error) => ({ description: '', problem: messageOf(error) }))
      found.set(name, { name, path, origin, ...meta })
    }
  return [...found.values()]
}

/** Rejects unless there is one of this name that can be run. */
export async function loadWorkflow(all: Workflow[], name: string): Promise<Script> {
  const workflow = all.find((each) => each.name === name.toLowerCase())
  if (!workflow)
    throw new Error(`There is no workflow "${name}". There are: ${all.map((each) => each.name).join(', ')}.`)
  try {
    return { ...workflow, source: await readSource(workflow.path) }
  } catch (error) {
    throw new Error(`${workflow.path} cannot be run. ${messageOf(error)}`)
  }
}

async function readSource(path: string): Promise<string> {
  const source = !isSecretPath(realPath(path)) && (await readUserFile(path, MAX_BYTES))
  if (!source || !META.test(source)) throw new Error('It needs `export const meta = { name, description }`.')
  return source
}

function metaOf(source: string): Omit<Meta, 'name'> {
  const meta = source.slice(source.search(META))
  const field = (name: string): string | undefined => {
    const literal = new RegExp(String.raw`\b${name}["']?\s*:\s*(["'\x60])((?:\\.|(?!\1)[^\\])*)\1`).exec(meta)
    return literal?.[2] && oneLine(literal[2].replace(/\\(.)/g, '$1'), 200)
  }
  return { description: field('description') ?? '', argumentHint: field('argumentHint') }
}
