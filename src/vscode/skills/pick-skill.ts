import * as vscode from 'vscode'
import type { Offer, SkillInfo } from '../../protocol/offer'
import { asPlainText, withoutIcons } from '../errors'

type Item = vscode.QuickPickItem & { skill?: SkillInfo; broken?: string }

/** Also lists the files that could not be loaded. Choosing one of those opens it, and gives no skill. */
export async function pickInvocable(
  all: SkillInfo[],
  skipped: Offer['skipped'],
  placeHolder: string,
): Promise<SkillInfo | undefined> {
  const items: Item[] = [
    ...all.map((skill) => ({
      skill,
      label: skill.name,
      description: withoutIcons([skill.argumentHint, skill.origin].filter(Boolean).join(' · ')),
      detail: withoutIcons(skill.description),
    })),
    { label: 'Could not be loaded', kind: vscode.QuickPickItemKind.Separator },
    ...skipped.map(({ path, reason }) => ({
      broken: path,
      label: `$(warning) ${withoutIcons(vscode.workspace.asRelativePath(path))}`,
      detail: withoutIcons(reason),
    })),
  ]
  const picked = await vscode.window.showQuickPick(items, { placeHolder, matchOnDetail: true })
  if (picked?.broken) await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(picked.broken))
  return picked?.skill
}

/** Gives nothing if the user cancels. */
export async function askForArguments({ name, description, argumentHint }: SkillInfo): Promise<string | undefined> {
  if (!argumentHint) return ''
  return vscode.window.showInputBox({ title: `/${name}`, prompt: asPlainText(description), placeHolder: argumentHint })
}
