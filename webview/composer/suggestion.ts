export interface Suggestion {
  insert: string
  label: string
  /** Follows the label. */
  detail: string
  icon: string
  /** Ends the first line. */
  tag?: string
  /** Goes beneath. */
  summary?: string
  /** Choosing it opens this file, and inserts nothing. */
  opens?: string
}

export interface Suggestions {
  label: string
  /** Empty while the popup is closed. */
  suggestions: Suggestion[]
  /** How many more there are than are listed. */
  omitted: number
}
