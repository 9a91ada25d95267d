import * as vscode from 'vscode'
import { whoLocked } from '../../core/managed'
import { plural } from '../../core/text'
import type { Provider } from '../../models/providers'
import type { Listing, Models } from '../../wiring/models'
import type { Configuration } from '../configuration'
import { withoutIcons } from '../errors'

/** A model's full name, or what the user would rather do. */
export interface Choice {
  name?: string
  next?: 'connect' | 'effort'
}

type Item = vscode.QuickPickItem & Choice & { typeAt?: Provider }

const separator = (label: string): Item => ({ label, kind: vscode.QuickPickItemKind.Separator })

/** Offers the models of one provider, or of all that are set up. */
export async function chooseModel(configuration: Configuration, providerId?: string): Promise<Choice | undefined> {
  const { models, config } = configuration
  const only = models.providers.find(({ id }) => id === providerId)

  async function items(): Promise<Item[]> {
    const owner = whoLocked(config?.managed, 'model')
    const listings = owner ? [] : only ? [await models.listOf(only)] : await models.list()
    const locked: Item = {
      label: `$(lock) ${withoutIcons(models.name ?? '')}`,
      description: withoutIcons(`Locked by ${owner}`),
    }
    const effort = `Reasoning effort: ${config?.settings.reasoningEffort ?? 'default'}`
    const actions: Item[] = [
      owner ? locked : { label: '$(edit) Enter a model name…', typeAt: only ?? models.provider },
      { label: '$(plug) Connect another provider…', next: 'connect' },
      ...(only ? [] : [{ label: `$(lightbulb) ${effort}…`, next: 'effort' as const }]),
    ]
    const rows = listings.flatMap((listing) => rowsOf(listing, models, only !== undefined))
    return [...rows, separator(''), ...actions.map((action) => ({ ...action, alwaysShow: true }))]
  }

  const title = only ? `Models of ${only.name}` : 'Models'
  const options = { title, placeHolder: 'Pick a model', ignoreFocusOut: true, matchOnDescription: true }
  const choice = await vscode.window.showQuickPick(items(), options)
  const provider = choice?.typeAt
  if (!provider) return choice
  const prompt = `The name of the ${provider.preset?.deployments ? 'deployment' : 'model'} at ${provider.name}.`
  const id = (await vscode.window.showInputBox({ title, prompt, ignoreFocusOut: true }))?.trim()
  return id ? { name: models.nameOf({ provider, id }) } : undefined
}

function rowsOf({ provider, models, problem }: Listing, { name: current }: Models, isAlone: boolean): Item[] {
  const rank = ({ id, name }: Listing['models'][number]): number =>
    name === current ? 2 : Number(id === provider.defaultModel)
  const rows: Item[] = models
    .sort((a, b) => rank(b) - rank(a) || a.id.localeCompare(b.id))
    .map(({ id, name, contextWindow }) => ({
      label: withoutIcons(id),
      description: withoutIcons(
        [provider.name, contextWindow && plural(contextWindow, 'token')].filter(Boolean).join(' · '),
      ),
      name,
    }))
  const { deployments, keyVariable } = provider.preset ?? {}
  const isExpected = isAlone || deployments || keyVariable || provider.isConfigured
  if (problem || (rows.length === 0 && isExpected)) {
    const detail = problem ?? (deployments ? 'Enter the name of your deployment.' : 'It lists none that you can use.')
    rows.push({ label: withoutIcons(`A model of ${provider.name}…`), detail: withoutIcons(detail), typeAt: provider })
  }
  return rows.length > 0 ? [separator(provider.name), ...rows] : []
}
