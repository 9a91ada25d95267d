/** Tiller's own variables from the `.env` files of a folder and its parents. docs/terminal.md has the rules. */
import { hash } from 'node:crypto'
import { readFileSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { parseEnv } from 'node:util'
import { decode, withoutBom } from '../core/encoding'
import { expandHome } from '../core/paths'
import { formatSize, hasCode, messageOf } from '../core/text'
import { type Env, KEY_VARIABLES, keyFromEnv } from '../models/endpoint'
import { approvalsPath, readApprovals, updateApprovals } from '../node/approvals'
import { HARMLESS_VARIABLES, ORCHESTRATOR, tillerHome } from '../node/config'
import { realPath } from '../node/real-path'

const MAX_BYTES = 1_000_000
const ENDPOINTS = ['TILLER_BASE_URL', 'OPENAI_BASE_URL', 'ANTHROPIC_BASE_URL', 'AZURE_OPENAI_ENDPOINT']
const GUARDED = [...ENDPOINTS, ...KEY_VARIABLES, 'TILLER_HOME', ORCHESTRATOR]

/** Something of the project's that is not in force until the user approves it. */
export interface Unapproved {
  source: string
  /** What it would do. It holds no key. */
  detail: string
  approve(): Promise<void>
}

export interface Environment {
  /** For the settings and the models. */
  variables: Env
  /** For the engine. The files add only keys to it, and those are kept from every program that it starts. */
  env: Env
  warnings: string[]
}

interface EnvFile {
  path: string
  values: Env
  /** It is in the home folder, and so belongs to no project. */
  isOwn: boolean
}

const only = (values: Env, names: string[]): Env =>
  Object.fromEntries(names.flatMap((name) => (values[name] ? [[name, values[name]]] : [])))

/** `isApproved` is asked about each file that needs approval and does not have it. */
export async function loadEnvironment(
  given: Env,
  root: string,
  isApproved: (file: Unapproved) => Promise<boolean>,
): Promise<Environment> {
  const warnings: string[] = []
  const files = await findFiles(realPath(root), realPath(given.HOME || homedir()), warnings)
  // Never the home that a project names, where it could have put an approval of its own.
  const home = tillerHome({ ...files.find(({ isOwn }) => isOwn)?.values, ...given })
  for (const file of files.filter(({ isOwn }) => !isOwn)) {
    const guarded = only(file.values, GUARDED)
    const matters = Object.keys(guarded).some((name) => given[name] === undefined)
    if (!matters || !(await vet(file.path, guarded, home, isApproved)))
      file.values = only(file.values, HARMLESS_VARIABLES)
  }
  const variables: Env = Object.assign({}, ...files.map(({ values }) => values).reverse(), given)
  const env = { ...only(variables, KEY_VARIABLES), ...given }
  for (const name of ENDPOINTS.filter((each) => given[each] === undefined)) {
    const file = files.find(({ values }) => values[name])
    if (file && !file.isOwn) withholdOtherKeys(variables, variables[name] ?? '', file.values)
  }
  return { variables, env, warnings }
}

async function vet(
  path: string,
  guarded: Env,
  home: string,
  ask: (file: Unapproved) => Promise<boolean>,
): Promise<boolean> {
  const approvals = approvalsPath(home, dirname(path))
  const fingerprint = hash('sha256', JSON.stringify(guarded))
  if (readApprovals(approvals).settings.includes(fingerprint)) return true
  return ask({
    source: path,
    detail: Object.entries(guarded).map(describe).join('\n'),
    approve: () => updateApprovals(approvals, ({ settings }) => settings.push(fingerprint)),
  })
}

function describe([name, value = '']: [string, string | undefined]): string {
  if (KEY_VARIABLES.includes(name)) return `${name}=(a key, not shown)`
  // A URL can carry a key too.
  const url = ENDPOINTS.includes(name) && URL.canParse(value) ? new URL(value) : undefined
  return `${name}=${url ? `${url.protocol}//${url.host}${url.pathname}` : value}`
}

/** Each key that would go to the endpoint gives way to the file's own of that name, or to none. */
function withholdOtherKeys(variables: Env, url: string, own: Env): void {
  if (!URL.canParse(url)) return
  const endpoints = only(variables, ENDPOINTS)
  for (const name of KEY_VARIABLES) if (keyFromEnv(url, { ...endpoints, [name]: name })) variables[name] = own[name]
}

/** The nearest first. */
async function findFiles(folder: string, home: string, warnings: string[]): Promise<EnvFile[]> {
  const path = join(folder, '.env')
  const values = await read(path).catch((error) => {
    if (!hasCode(error, 'ENOENT')) warnings.push(`${path} was ignored: ${messageOf(error)}`)
    return {}
  })
  const isOwn = folder === home
  const above = isOwn || dirname(folder) === folder ? [] : await findFiles(dirname(folder), home, warnings)
  return [{ path, values, isOwn }, ...above]
}

async function read(path: string): Promise<Env> {
  const stats = statSync(path)
  // Python's virtual environments are often folders of this name.
  if (!stats.isFile()) return {}
  if (stats.size > MAX_BYTES) throw new Error(`it is over the limit of ${formatSize(MAX_BYTES)}.`)
  const decoded = await decode(readFileSync(path))
  if (!decoded) throw new Error('it is not a text file.')
  // Line by line, since Node 20 lets a line with no value swallow the next. None of Tiller's values spans lines.
  const lines = withoutBom(decoded.text).split(/[\r\n]+/)
  const parsed: Env = Object.fromEntries(
    lines.flatMap((line) => Object.entries(parseEnv(line.replaceAll('\t', ' ').replace(/^\s*(export\s+)?/, '')))),
  )
  const values = only(parsed, [...HARMLESS_VARIABLES, ...GUARDED])
  if (values.TILLER_HOME) values.TILLER_HOME = resolve(dirname(path), expandHome(values.TILLER_HOME))
  return values
}
