import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as vscode from 'vscode'
import { tillerHome } from '../../node/config'
import { namesIn } from '../../node/documents'
import { withoutIcons } from '../errors'
import { openFolders } from '../workspace'
import template from './template.md'

const TITLE = 'New Skill'
const NAME = /^(?=.{1,64}$)[a-z][a-z\d]*(-[a-z\d]+)*$/

/** Scaffolds a SKILL.md and opens it. One that is already there is opened as it is. */
export async function newSkill(): Promise<void> {
  const name = await vscode.window.showInputBox({
    title: TITLE,
    placeHolder: 'A name, such as release-notes',
    validateInput: (text) =>
      NAME.test(text) ? undefined : 'Use up to 64 lower-case letters, digits and hyphens, starting with a letter.',
  })
  const folder = name && (await pickFolder(name))
  if (!folder) return

  const existing = namesIn(folder)?.find((file) => file.toLowerCase() === 'skill.md')
  const path = join(folder, existing ?? 'SKILL.md')
  if (existing) void vscode.window.showInformationMessage(`The skill "${name}" already exists, and was left as it is.`)
  else {
    mkdirSync(folder, { recursive: true })
    writeFileSync(path, template.replace('NAME', name), { flag: 'wx' })
  }
  await vscode.window.showTextDocument(vscode.Uri.file(path), { preview: false })
}

async function pickFolder(name: string): Promise<string | undefined> {
  const place = (label: string, description: string, base: string): vscode.QuickPickItem & { folder: string } => {
    const folder = join(base, 'skills', name)
    return { label, description, folder, detail: withoutIcons(vscode.workspace.asRelativePath(folder)) }
  }
  const places = [
    ...(openFolders() ?? []).map((root) => place('Project', 'for everyone who works on it', join(root, '.tiller'))),
    place('User', 'for you, everywhere', tillerHome(process.env)),
  ]
  return (await vscode.window.showQuickPick(places, { title: TITLE, placeHolder: 'Where should it be kept?' }))?.folder
}
