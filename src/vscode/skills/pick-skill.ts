import * as vscode from 'vscode'
import type { Offer, SkillInfo } from '../../protocol/offer'
import { withoutIcons } from '../errors'

type Item = vscode.QuickPickItem & { skill?: SkillInfo; broken?: string }

/** Also lists the files that could not be loaded. Choosing one of those opens it, and gives no skill. */
export async function pickSkill({ skills, harnesses, skipped }: Offer): Promise<SkillInfo | undefined> {
  const items: Item[] = [
    ...[...skills, ...harnesses].map((skill) => ({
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
  const options = { placeHolder: 'Run a skill on the selection, or else the file', matchOnDetail: true }
  const picked = await vscode.window.showQuickPick(items, options)
  if (picked?.broken) await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(picked.broken))
  return picked?.skill
}
