/** The folders that the policy tells apart, with links resolved. */
import { homedir, tmpdir } from 'node:os'
import { dirname, relative } from 'node:path'
import { isInside } from '../paths'
import type { PolicyHost } from './host'

export interface Places {
  /** The open folders, as given and as they really are. */
  roots: string[]
  ownFolder: string
  tillerHome: string
  userHome: string
  temporary: string[]
  readable?: string[]
}

const SYSTEM_FOLDER =
  /^(\/private)?\/(bin|boot|dev|etc|home|lib\d*|opt|root|sbin|usr|var|Applications|Library|System|Users)$|^\/usr\/(s?bin|lib\d*)$/

export async function findPlaces({ workspace, ownFolder, config }: PolicyHost): Promise<Places> {
  const real = (path: string): Promise<string> => workspace.realPath(path)
  const roots = [...new Set([...workspace.roots, ...(await Promise.all(workspace.roots.map(real)))])]
  const userHome = await real(homedir())
  const temporary = await Promise.all([tmpdir(), ...(process.platform === 'win32' ? [] : ['/tmp'])].map(real))
  return {
    roots,
    ownFolder: await real(ownFolder),
    tillerHome: await real(config().home),
    userHome,
    // Where projects are kept in a temporary folder, what lies beside them is no scratch.
    temporary: temporary.filter((folder) => ![...roots, userHome].some((kept) => isInside(folder, kept))),
  }
}

export const rootOf = ({ roots }: Places, path: string): string | undefined =>
  roots.find((root) => isInside(root, path))

export const isScratch = ({ temporary }: Places, path: string): boolean =>
  temporary.some((folder) => folder !== path && isInside(folder, path))

/** The chat's own saved output, plans and specs, and the files of its skills. */
export const isForTheModel = ({ ownFolder, readable = [] }: Places, path: string): boolean =>
  /^[\w-]+-[\w-]+\.(txt|md)$/.test(relative(ownFolder, path)) || readable.some((folder) => isInside(folder, path))

/** An open folder that itself lies in Tiller's home, as a worktree may, is not configuration. */
export function isInTillerHome({ tillerHome, roots }: Places, path: string): boolean {
  return (
    isInside(tillerHome, path) &&
    !roots.some((root) => root !== tillerHome && isInside(tillerHome, root) && isInside(root, path))
  )
}

/** What would be lost with the folder, if it is one that must never be deleted. */
export function irreplaceable({ roots, userHome }: Places, folder: string): string | undefined {
  if (dirname(folder) === folder) return 'the whole disk'
  if (isInside(folder, userHome)) return 'the home folder'
  if (roots.some((root) => isInside(folder, root))) return 'the whole workspace'
  return SYSTEM_FOLDER.test(folder) ? `the system folder ${folder}` : undefined
}
