/** Other agents' CLIs as skills, for the user and for the model. docs/harnesses.md has the rules. */
import { type Feature, Refusal, type SlashCommand } from '../../../core/feature'
import { judgeHarness } from '../../../core/policy/skills'
import { createToolbox } from '../../../core/toolbox'
import { callForUser } from '../../../core/user-call'
import type { HarnessInfo } from '../../../protocol/offer'
import type { Adapter } from './adapter'
import { ADAPTERS } from './adapters'
import { withAttachments } from './brief'
import type { HarnessHost } from './host'
import { findExecutable } from './process'
import { harnessTool } from './tool'

const describe = ({ title }: Adapter): string => `Hand work to the ${title} CLI, and check what it did`

/** `registered` gives the harnesses that are installed and not denied. */
export function harnesses(host: HarnessHost): { feature: Feature; registered(): HarnessInfo[] } {
  function registered(): HarnessInfo[] {
    return ADAPTERS.flatMap((adapter) => {
      const { name, title, executable } = adapter
      const isDenied = judgeHarness(host.permissions(), name).kind === 'deny'
      const path = isDenied ? undefined : findExecutable(executable, host.env)
      return path
        ? { name, title, description: describe(adapter), argumentHint: 'brief', origin: 'built-in', path }
        : []
    })
  }

  // The model's tools are settled when the chat opens, which keeps its prompt cached.
  const names = registered().map(({ name }) => name)
  const offered = ADAPTERS.filter(({ name }) => names.includes(name))
  const tools = offered.length > 0 ? [harnessTool(host, offered)] : []
  return { feature: { tools, commands: ADAPTERS.map((adapter) => command(host, adapter)) }, registered }
}

/** It exists even when the harness is not registered, so that it can say why not. */
function command(host: HarnessHost, adapter: Adapter): SlashCommand {
  const { name } = adapter
  return {
    name,
    description: describe(adapter),
    unlisted: true,
    async run(argument, turn, prompt): Promise<undefined> {
      const words = argument.replace(/^--new(\s+|$)/, '')
      if (!words) throw new Refusal(`Say what ${adapter.title} should do: /${name} [--new] BRIEF`)

      const tool = harnessTool(host, [adapter])
      const toolbox = createToolbox([tool, ...turn.toolbox.tools])
      const args = { agent: name, brief: withAttachments(words, prompt.attachments), fresh: words !== argument }
      const { outcome, text, view } = await callForUser({ ...turn, toolbox }, prompt.text, tool.name, args)
      turn.signal.throwIfAborted()
      const told = view?.type === 'text' ? view.text : text
      // A refusal gives the brief back, to be sent again once the cause is put right.
      if (outcome === 'error' || outcome === 'denied') throw new Refusal(told)
      const more = outcome === 'failed' ? `\n\nTo send it back with that output: \`/${name} what to try next\`` : ''
      turn.emit({ type: 'report', text: told + more })
      return undefined
    },
  }
}
