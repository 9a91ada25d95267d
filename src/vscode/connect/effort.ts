import * as vscode from 'vscode'
import type { Effort } from '../../core/settings/models'
import type { Configuration } from '../configuration'

const LEVELS: { label: string; detail: string; effort?: Effort }[] = [
  { label: 'Default', detail: 'The provider decides' },
  { label: 'None', detail: 'Answers at once, if the model can', effort: 'none' },
  { label: 'Low', detail: 'Quick and cheap', effort: 'low' },
  { label: 'Medium', detail: 'For most work', effort: 'medium' },
  { label: 'High', detail: 'For hard problems', effort: 'high' },
  { label: 'Extra high', detail: 'Slowest and dearest. Only some models have it', effort: 'xhigh' },
]

export async function pickEffort(configuration: Configuration): Promise<void> {
  await configuration.reload()
  configuration.assertUnlocked('reasoningEffort')
  const current = configuration.config?.settings.reasoningEffort
  const items = LEVELS.map((level) => ({ ...level, description: level.effort === current ? 'current' : '' }))
  const choice = await vscode.window.showQuickPick(items, { title: 'Reasoning Effort' })
  if (choice) await configuration.pick({ reasoningEffort: choice.effort })
}
