/** Spells out control and direction characters, with which a command or a diff could look like another. */
export function revealHidden(text: string): string {
  const hidden = /(?![\t\n])[\p{Cc}\p{Bidi_Control}\u200b]/gu
  return text.replace(hidden, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)
}
