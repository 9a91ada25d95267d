/** A server's prompts, as slash commands. What one gives is attached, so it never passes for the user's own words. */
import * as z from 'zod/mini'
import { type Feature, Refusal, type SlashCommand } from '../../core/feature'
import { messageOf, oneLine } from '../../core/text'
import type { Attachment } from '../../protocol/entries'
import type { Hub } from './client/hub'
import type { McpPrompt } from './client/listing'
import type { Server } from './client/server'
import { readContent } from './content'

const WORD = /(?:([^\s="]+)=)?(?:"([^"]*)"|(\S+))/g
/** Its blocks are checked one by one, as a call's are. */
const Answer = z.object({ messages: z.array(z.object({ content: z.unknown() })) })

export function promptCommands(hub: Hub): { list(): SlashCommand[]; attach: Feature['attach'] } {
  let fetched: { text: string; attachments: Attachment[] } | undefined

  function command(server: Server, prompt: McpPrompt): SlashCommand {
    const name = `${server.name}:${prompt.name}`.toLowerCase().replace(/[^\p{L}\p{N}_:.-]+/gu, '-')
    const declared = prompt.arguments ?? []
    const usage = declared.map((each) => (each.required ? `<${each.name}>` : `[${each.name}]`)).join(' ')
    return {
      name,
      description: oneLine(`${usage} ${prompt.description}`, 200),
      async run(argument, { signal }): Promise<string> {
        const values = readArguments(
          argument,
          declared.map((each) => each.name),
        )
        if (declared.some((each) => each.required && !values[each.name])) throw new Refusal(`Send /${name} ${usage}`)
        const request = { method: 'prompts/get', params: { name: prompt.name, arguments: values } }
        const { messages } = await server
          .request(signal, (client, options) => client.request(request, Answer, options))
          .catch((error: unknown) => Promise.reject(new Refusal(messageOf(error))))
        const { text, images } = await readContent(messages.map(({ content }) => content))
        const pictures = images.map((image) => ({ label: `Image from ${server.name}`, image }))
        const attachments = [{ label: `Prompt from ${server.name}`, text }, ...pictures]
        fetched = { text: `/${name} ${argument}`.trim(), attachments }
        return fetched.text
      },
    }
  }

  return {
    list: () => hub.servers.flatMap((server) => server.prompts.map((prompt) => command(server, prompt))),
    attach: async ({ text }) => (text === fetched?.text ? fetched.attachments : []),
  }
}

/** Words are `name=value`, or else fill the arguments in order, and the last argument takes all that are left. */
function readArguments(text: string, names: string[]): Record<string, string> {
  const values = new Map<string, string>()
  const loose: string[] = []
  for (const [whole, name, quoted, bare = ''] of text.matchAll(WORD)) {
    if (name && names.includes(name)) values.set(name, quoted ?? bare)
    else loose.push(name ? whole : (quoted ?? bare))
  }
  const open = names.filter((name) => !values.has(name))
  for (const name of open.slice(0, loose.length))
    values.set(name, loose.splice(0, name === open.at(-1) ? loose.length : 1).join(' '))
  return Object.fromEntries(values)
}
