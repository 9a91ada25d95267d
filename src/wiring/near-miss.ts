import { leadingName, nearestName } from '../features/skills/invocations'
import type { CommandInfo, Offer } from '../protocol/offer'

/** Throws if a message was probably meant as a front end's own command, which the engine would say does not exist. */
export async function refuseNearMiss(
  text: string,
  own: readonly CommandInfo[],
  offer: () => Promise<Offer>,
): Promise<void> {
  const name = leadingName(text)
  if (!name) return
  const { commands, skills } = await offer()
  const engines = [...commands, ...skills].map((each) => each.name)
  if (engines.includes(name)) return
  const nearest = await nearestName(name, [...engines, ...own.map((each) => each.name)])
  if (nearest === name) throw new Error(`Send /${name} with nothing after it.`)
  if (nearest && !engines.includes(nearest)) throw new Error(`There is no /${name}. Did you mean /${nearest}?`)
}
