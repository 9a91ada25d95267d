/** Tiller's own variables from the `.env` files of a folder and its parents. docs/terminal.md has the rules. */
import { hash } from 'node:crypto'
import { statSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { expandHome } from '../core/paths'
import { hasCode, messageOf } from '../core/text'
import { type Env, KEY_VARIABLES } from '../models/endpoint'
import { approvalsPath, readApprovals, updateApprovals } from '../node/approvals'
import { HARMLESS_VARIABLES, ORCHESTRATOR, trustedHome } from '../node/config'
import { HOME_IN_PROJECT, isInReach, repositoryAround } from '../node/project-reach'
import { realPath } from '../node/real-path'
import { readEnvFile } from '../node/user-files'
import type { ProjectEndpoints } from './models'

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
  projectEndpoints: ProjectEndpoints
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
  const userHome = realPath(given.HOME || homedir())
  const files = await findFiles(realPath(root), userHome, warnings)
  // Never the home that a project names, where it could have put an approval of its own.
  const home = trustedHome({ ...files.find(({ isOwn }) => isOwn)?.values, ...given }, root)
  for (const file of files.filter(({ isOwn }) => !isOwn)) {
    if (given.TILLER_HOME === undefined && namesHomeInProject(file, userHome)) {
      warnings.push(`TILLER_HOME in ${file.path} was ignored: ${HOME_IN_PROJECT}`)
      delete file.values.TILLER_HOME
    }
    const guarded = only(file.values, GUARDED)
    const matters = Object.keys(guarded).some((name) => given[name] === undefined)
    if (!matters || !(await vet(file.path, guarded, home, isApproved)))
      file.values = only(file.values, HARMLESS_VARIABLES)
  }
  const variables: Env = Object.assign({}, ...files.map(({ values }) => values).reverse(), given)
  const env = { ...only(variables, KEY_VARIABLES), ...given }
  const projectEndpoints: ProjectEndpoints = new Map()
  for (const name of ENDPOINTS.filter((each) => given[each] === undefined)) {
    const file = files.find(({ values }) => values[name])
    const url = variables[name] ?? ''
    if (file && !file.isOwn && URL.canParse(url)) projectEndpoints.set(new URL(url).origin, file)
  }
  return { variables, env, projectEndpoints, warnings }
}

function namesHomeInProject({ path, values: { TILLER_HOME: home } }: EnvFile, userHome: string): boolean {
  return home !== undefined && isInReach(repositoryAround(dirname(path), userHome) ?? dirname(path), home)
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
  // Python's virtual environments are often folders of this name.
  if (!statSync(path).isFile()) return {}
  const parsed = await readEnvFile(path)
  const inCapitals = Object.fromEntries(Object.entries(parsed).map(([name, value]) => [name.toUpperCase(), value]))
  const values = only({ ...inCapitals, ...parsed }, [...HARMLESS_VARIABLES, ...GUARDED])
  if (values.TILLER_HOME) values.TILLER_HOME = resolve(dirname(path), expandHome(values.TILLER_HOME))
  return values
}
