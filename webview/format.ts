export { revealHidden } from '../src/protocol/hidden'

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 })

export const count = (amount: number, one: string, many = `${one}s`): string =>
  `${amount.toLocaleString('en')} ${amount === 1 ? one : many}`

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1)

export const compactNumber = (amount: number): string => compact.format(amount)

export function duration(seconds: number): string {
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`
}
