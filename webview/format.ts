const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 })

export const count = (amount: number, one: string, many = `${one}s`): string =>
  `${amount.toLocaleString('en')} ${amount === 1 ? one : many}`

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1)

export const compactNumber = (amount: number): string => compact.format(amount)

export function duration(seconds: number): string {
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`
}

/** Spells out control and direction characters, with which a command or a diff could look like another. */
export function revealHidden(text: string): string {
  const hidden = /(?![\t\n])[\p{Cc}\p{Bidi_Control}\u200b]/gu
  return text.replace(hidden, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)
}
