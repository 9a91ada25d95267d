/** One chat that manages many, each in its own worktree. docs/orchestrator.md has the rules. */
import { type Feature, type Note, Refusal, type SlashCommand } from '../../core/feature'
import type { Session } from '../../core/session'
import { asMarkdown } from '../../core/text'
import type { Turn } from '../../core/thread'
import { specOf } from '../../core/toolbox'
import { callForUser } from '../../core/user-call'
import { Children } from './children'
import type { Host } from './host'
import { discard } from './merge'
import { listing, sessionTool } from './tool'

export type { Children } from './children'
export type { Host } from './host'

export function orchestrator<S extends Session>(host: Host<S>): { feature: Feature; children: Children<S> } {
  const children = new Children(host)
  const { roster, inbox } = children
  const tool = sessionTool(children, host)

  async function run(argument: string, turn: Turn): Promise<undefined> {
    const [action = '', given = ''] = argument.toLowerCase().split(/\s+/)
    if (action === '' || action === 'list') {
      turn.emit({ type: 'report', text: listing(roster.all).replace(/^.+/gm, (line) => `- ${asMarkdown(line)}`) })
      return
    }
    if (!['merge', 'cancel', 'resume', 'discard'].includes(action) || !given)
      throw new Refusal('Use /session list, or /session with merge, cancel, resume or discard and an id.')
    const { id, title } = roster.get(given)
    if (action === 'resume') children.resume(id)
    if (action === 'cancel') await children.cancel(id)
    if (action === 'discard') await discard(id, children, host)
    if (action !== 'merge') return
    const result = await callForUser(turn, `Merge: ${title}`, tool.name, { action, id })
    if (result.outcome === 'error' || result.outcome === 'denied') throw new Error(result.text)
  }
  const command = { name: 'session', description: 'List, merge, cancel, resume or discard children', run }

  const feature: Feature = {
    tools: [tool],
    get commands(): SlashCommand[] {
      return host.isOn() || roster.all.length > 0 ? [command] : []
    },
    apply: (entry) => roster.apply(entry),
    specs: async ({ isSubAgent }) => (host.isOn() && !isSubAgent ? [specOf(tool)] : []),
    beforeTurn: async () => children.recoverIfFree(),
    isWaiting: () => children.isBusy || inbox.isDue,

    async beforeStep({ isSubAgent, conversation: { checkpoints, noted } }): Promise<Note[]> {
      if (isSubAgent) return []
      const key = `children:${checkpoints}:${roster.rewinds}`
      const isForgotten = roster.all.length > 0 && checkpoints + roster.rewinds > 0 && !noted.has(key)
      return [...(isForgotten ? [{ key, text: `Your children:\n${listing(roster.all)}` }] : []), ...inbox.notes()]
    },
    close: () => children.close(),
  }
  return { feature, children }
}
