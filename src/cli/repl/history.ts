/** What the user has sent in one project, across runs. A line for each, so that terminals can share the file. */
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { safe } from '../render/style'

const VERSION = 1
const KEPT = 500
const MAX_CHARACTERS = 20_000

export class History {
  private readonly texts: string[]
  private at: number
  /** What was being typed when the user went back. */
  private unsent = ''

  constructor(
    private readonly path: string,
    private readonly redact: (text: string) => string,
  ) {
    const lines = attempt(() => readFileSync(path, 'utf8').split('\n')) ?? []
    if (lines.length > 2 * KEPT) attempt(() => writeFileSync(path, lines.slice(-KEPT - 1).join('\n')))
    this.texts = lines.flatMap((line) => {
      const entry = attempt(() => JSON.parse(line))
      return entry?.version === VERSION && typeof entry.text === 'string' ? safe(entry.text) : []
    })
    this.at = this.texts.length
  }

  /** As in a shell, what starts with a space is not stored. */
  add(text: string): void {
    const isNew = text !== this.texts.at(-1)
    if (isNew) this.texts.push(text)
    this.at = this.texts.length
    if (!isNew || text.startsWith(' ') || text.length > MAX_CHARACTERS) return
    attempt(() => {
      mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 })
      appendFileSync(this.path, `${JSON.stringify({ version: VERSION, text: this.redact(text) })}\n`, { mode: 0o600 })
    })
  }

  step(by: -1 | 1, current: string): string {
    if (current !== this.texts[this.at]) {
      this.unsent = current
      this.at = this.texts.length
    }
    this.at = Math.max(0, Math.min(this.at + by, this.texts.length))
    return this.texts[this.at] ?? this.unsent
  }
}

/** History is a convenience, and a torn line or a full disk must not stop a chat. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action()
  } catch {
    return undefined
  }
}
