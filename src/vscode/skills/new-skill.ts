import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as vscode from 'vscode'
import { tillerHome } from '../../node/config'
import { namesIn } from '../../node/documents'
import { withoutIcons } from '../errors'
import { openFolders } from '../workspace'
import template from './template.md'

const NAME = /^(?=.{1,64}$)[a-z][a-z\d]*(-[a-z\d]+)*$/

/** Scaffolds a SKILL.md and opens it. One that is already there is opened as it is. */
export async function newSkill(): Promise<void> {
  const place = await askForPlace('New Skill', 'skills')
  if (!place) return
  const { name } = place
  const folder = join(place.folder, name)
  const existing = namesIn(folder)?.find((file) => file.toLowerCase() === 'skill.md')
  const path = join(folder, existing ?? 'SKILL.md')
  if (existing) void vscode.window.showInformationMessage(`The skill "${name}" already exists, and was left as it is.`)
  else {
    mkdirSync(folder, { recursive: true })
    writeFileSync(path, template.replace('NAME', name), { flag: 'wx' })
  }
  await vscode.window.showTextDocument(vscode.Uri.file(path), { preview: false })
}

/** Asks for a name, and whether it is the project's or the user's. `folder` is where all of its kind are kept. */
export async function askForPlace(
  title: string,
  kind: 'skills' | 'workflows',
): Promise<{ name: string; folder: string } | undefined> {
  const name = await vscode.window.showInputBox({
    title,
    placeHolder: 'A name, such as release-notes',
    validateInput: (text) =>
      NAME.test(text) ? undefined : 'Use up to 64 lower-case letters, digits and hyphens, starting with a letter.',
  })
  if (!name) return undefined
  const place = (label: string, description: string, base: string): vscode.QuickPickItem & { folder: string } => {
    const folder = join(base, kind)
    return { label, description, folder, detail: withoutIcons(vscode.workspace.asRelativePath(join(folder, name))) }
  }
  const places = [
    ...(openFolders() ?? []).map((root) => place('Project', 'for everyone who works on it', join(root, '.tiller'))),
    place('User', 'for you, everywhere', tillerHome(process.env)),
  ]
  const choice = await vscode.window.showQuickPick(places, { title, placeHolder: 'Where should it be kept?' })
  return choice && { name, folder: choice.folder }
}
