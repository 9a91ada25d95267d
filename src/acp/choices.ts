/** What the user can choose for one session: the mode, the model and the effort. */
import type { SessionConfigOption, SessionModeState } from '@agentclientprotocol/sdk'
import { whoLocked } from '../core/managed'
import type { Effort } from '../core/settings/models'
import type { Offer } from '../protocol/offer'
import type { Local, LocalOptions } from '../wiring/local'
import { Models } from '../wiring/models'
import { notInForce } from '../wiring/trouble'
import { Failure, HOW_TO_CONNECT } from './failure'

const EFFORTS: Record<Effort | 'default', string> = {
  default: 'Default',
  none: 'None',
  low: 'Low',
  medium: 'Medium',
  high: 'High',
  xhigh: 'Extra high',
}

export function requireModel({ models, config }: Local): void {
  const missing = models.missing()
  if (missing?.what === 'permission') throw missing
  if (missing)
    throw new Failure('authRequired', [missing.message, HOW_TO_CONNECT, ...config.unapproved.map(notInForce)].join(' '))
}

export class ModelChoice {
  readonly models: Models
  private effort?: Effort | 'default'
  private listed: string[] = []

  constructor(
    private readonly local: Local,
    { env, given }: Pick<LocalOptions, 'env' | 'given'>,
  ) {
    const config = (): Local['config'] => ({
      ...local.config,
      settings: { ...local.config.settings, reasoningEffort: this.currentEffort },
    })
    this.models = new Models({ config, env, given, accounts: local.accounts })
  }

  /** Asks the providers which models they have. */
  async list(signal: AbortSignal): Promise<void> {
    const listings = await this.models.list(signal).catch(() => [])
    this.listed = listings.flatMap(({ models }) => models.map(({ name }) => name))
  }

  set(id: string, value: string): void {
    if (id === 'model') this.models.choose(value)
    else if (id !== 'effort') throw new Failure('invalid', `There is no option "${id}".`)
    else if (this.effortOwner) throw new Error(`${this.effortOwner} has locked the setting "reasoningEffort".`)
    else this.effort = oneOf('effort', value, Object.keys(EFFORTS) as Effort[])
  }

  get options(): SessionConfigOption[] {
    const current = this.models.name ?? ''
    const names = this.listed.includes(current) ? this.listed : [current, ...this.listed]
    return [
      {
        ...{ type: 'select', id: 'model', name: 'Model', category: 'model' },
        currentValue: current,
        options: names.map((name) => ({ value: name, name })),
      },
      {
        ...{ type: 'select', id: 'effort', name: 'Reasoning effort', category: 'thought_level' },
        currentValue: this.currentEffort ?? 'default',
        options: Object.entries(EFFORTS).map(([value, name]) => ({ value, name })),
      },
    ]
  }

  private get effortOwner(): string | undefined {
    return whoLocked(this.local.config.managed, 'reasoningEffort')
  }

  private get currentEffort(): Effort | undefined {
    if (!this.effort || this.effortOwner) return this.local.config.settings.reasoningEffort
    return this.effort === 'default' ? undefined : this.effort
  }
}

function oneOf<Name extends string>(noun: string, given: string, names: Name[]): Name {
  const name = names.find((each) => each === given.toLowerCase())
  if (!name) throw new Failure('invalid', `There is no ${noun} "${given}". Choose one of: ${names.join(', ')}.`)
  return name
}

export function modeState({ modes }: Offer, current: string): SessionModeState {
  const titled = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1)
  return {
    currentModeId: current,
    availableModes: modes.map(({ name, description }) => ({ id: name, name: titled(name), description })),
  }
}

export const modeOption = ({ currentModeId, availableModes }: SessionModeState): SessionConfigOption => ({
  ...{ type: 'select', id: 'mode', name: 'Mode', category: 'mode' },
  currentValue: currentModeId,
  options: availableModes.map(({ id, name, description }) => ({ value: id, name, description })),
})
