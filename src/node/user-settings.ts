import { existsSync, mkdirSync, readFileSync, statSync } from 'node:fs'
import { applyEdits, modify } from 'jsonc-parser'
import { decode, withoutBom } from '../core/encoding'
import { whoLocked } from '../core/managed'
import { type Config, userConfigPath } from './config'
import { realPath } from './real-path'
import { writeWhole } from './write-whole'

/** Changes one value in the user's own file, and leaves its comments and layout as they are. */
export async function saveSetting(
  { home, managed }: Config,
  keys: [string, ...string[]],
  value: unknown,
): Promise<void> {
  const owner = whoLocked(managed, keys[0])
  if (owner) throw new Error(`${owner} has locked the setting "${keys[0]}".`)
  const path = realPath(userConfigPath(home))
  const text = withoutBom((existsSync(path) && (await decode(readFileSync(path)))?.text) || '')
  const edits = modify(text, keys, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } })
  mkdirSync(home, { recursive: true, mode: 0o700 })
  writeWhole(path, applyEdits(text, edits), statSync(path, { throwIfNoEntry: false }))
}
