import { homedir } from 'node:os'
import { asMarkdown } from '../core/text'
import type { Workspace } from '../core/workspace'
import { MemoryFile } from '../features/memory'
import type { Config } from '../node/config'

/** What `/memory` shows, in Markdown. */
export async function remembered({ home, root }: Config, workspace: Workspace): Promise<string> {
  async function section(scope: 'project' | 'global', title: string): Promise<string> {
    const file = new MemoryFile(scope, { tillerHome: home, userHome: homedir(), root })
    const { text, entries } = await file.read(workspace)
    return `**${title}**: ${entries.length > 0 ? `${asMarkdown(file.location.path)}\n\n${text}` : 'nothing yet.'}`
  }
  return `${await section('project', 'This project')}\n\n${await section('global', 'Every project')}`
}
