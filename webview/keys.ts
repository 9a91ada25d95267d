export const MODIFIER = navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl'

/** The key belongs to an input method. Safari ends the composition before its last key, and marks that key with 229. */
export const isComposing = (event: KeyboardEvent): boolean => event.isComposing || event.keyCode === 229
