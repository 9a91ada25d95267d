/** Works out what a command line would do, without running any of it. */
import type { Shell } from '../workspace'
import { MASKED } from './expansion'
import { withPauses } from './pacing'
import { type Command, type Part, unclear } from './parts'
import { initialScope } from './scope'
import { Overwhelmed, ScriptReader } from './script'
import { windowsParts } from './windows'

export type { Command } from './parts'

/** Control characters, and those that reorder text, can make a command look like another to the user. */
const INVISIBLE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/u

export async function parseCommand(text: string, cwd: string, syntax: Shell['syntax']): Promise<Command> {
  const bash = syntax === 'posix' ? await import('unbash') : undefined
  const parts = await withPauses(() => (bash ? posixParts(new ScriptReader(bash), text, cwd) : windowsParts(text, cwd)))
  if (INVISIBLE.test(text) || text.search(MASKED) >= 0) parts.push(unclear('It holds invisible characters.'))
  const readOnly = parts.every(
    ({ kind, files }) => kind === 'reads' && files.every(({ mode }) => mode === 'read' || mode === 'list'),
  )
  return { text, cwd, readOnly, parts }
}

function posixParts(reader: ScriptReader, text: string, cwd: string): Part[] {
  try {
    reader.read(text, initialScope(cwd), {})
  } catch (error) {
    if (!(error instanceof Overwhelmed)) throw error
    reader.parts.push({ text, kind: 'unread', reason: 'It is too long or too tangled to check.', files: [] })
  }
  return reader.parts
}
