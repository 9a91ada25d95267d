import type { Adapter } from '../adapter'
import { claudeCode } from './claude-code'
import { codex } from './codex'

export const ADAPTERS: Adapter[] = [codex, claudeCode]
