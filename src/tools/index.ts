import type { Tool } from '../core/tool'
import type { Workspace } from '../core/workspace'
import { agent } from './agent'
import { askUser } from './ask-user'
import { bashTool } from './bash'
import { codeLookupTool } from './code-lookup'
import { editFile } from './edit-file'
import { glob } from './glob'
import { grep } from './grep'
import { type Job, jobTool } from './jobs'
import { readFile } from './read-file'
import { writeFile } from './write-file'

/** The tools of one session. */
export function builtInTools({ editor }: Workspace): Tool[] {
  const jobs: Job[] = []
  const everywhere = [bashTool(jobs), readFile, writeFile, editFile, glob, grep, agent, askUser, jobTool(jobs)]
  return editor ? [...everywhere, codeLookupTool(editor)] : everywhere
}
