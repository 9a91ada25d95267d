/** Markdown is read by viewers that load images and obey HTML, so replies are written anew without either. */

import type { MarkedToken, Token, Tokens } from 'marked'
import { asMarkdown, withLineFeeds } from '../../core/text'
import { redactionsOf } from './build'
import type { Part, Transcript } from './format'
import { readReplies, webAddress } from './prose'

export async function toMarkdown(transcript: Transcript): Promise<string> {
  const replies = await readReplies(transcript.parts)
  const parts = transcript.parts.map((part) => prefixed('> '.repeat(part.depth), partOf(part, replies.get(part))))
  const heading = [`# ${words(transcript.title)}`, `A chat with Tiller · ${redactionsOf(transcript)}`]
  return `${[...heading, ...parts].join('\n\n')}\n`
}

function partOf(part: Part, tokens?: Token[]): string {
  switch (part.type) {
    case 'user':
      return paragraphs([
        part.depth ? '**Task**' : '## User',
        fenced(part.text),
        part.attached && `Attached: ${words(part.attached)}`,
      ])
    case 'reply':
      return tokens ? blocks(tokens) : fenced(part.text)
    case 'notice':
      return `*${words(part.text.trim())}*`
    case 'step': {
      const line = `**${words(part.verb)}** ${words([part.subject, part.facts].filter(Boolean).join(' · '))}`
      return paragraphs([line, part.diff && fenced(part.diff, 'diff'), part.output && fenced(part.output)])
    }
  }
}

const paragraphs = (texts: (string | undefined)[]): string => texts.filter(Boolean).join('\n\n')
const prefixed = (prefix: string, text: string): string => prefix + text.replaceAll('\n', `\n${prefix}`)

/** A viewer that takes a word for an address takes the backslash too, so `<` needs an entity. A last `!` would make an image of a link. */
const words = (text: string): string =>
  asMarkdown(text.replace(/\s+/g, ' '))
    .replaceAll('\\<', '&lt;')
    .replace(/!$|(?<=www)\./gi, '\\$&')

/** More backticks than the text has in a row, so that nothing in it can end the code. */
const ticksFor = (text: string, least: number): string =>
  '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least))

function fenced(text: string, language = ''): string {
  const ticks = ticksFor(text, 3)
  return `${ticks}${language}\n${withLineFeeds(text.trimEnd())}\n${ticks}`
}

const blocks = (tokens: Token[]): string => paragraphs((tokens as MarkedToken[]).map(block))

function block(token: MarkedToken): string {
  switch (token.type) {
    case 'space':
    case 'def':
    case 'checkbox':
      return ''
    case 'hr':
      return '---'
    case 'code':
      return fenced(token.text, /^[\w+#-]*/.exec(token.lang ?? '')?.[0])
    case 'heading':
      return `### ${inline(token.tokens)}`
    case 'blockquote':
      return prefixed('> ', blocks(token.tokens))
    case 'list':
      return token.items
        .map((item, index) => listItem(item, token.ordered ? `${Number(token.start) + index}. ` : '- '))
        .join('\n')
    case 'table': {
      const [head = [], ...rows] = [token.header, ...token.rows].map((row) => row.map((cell) => inline(cell.tokens)))
      return [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n')
    }
    default:
      return inline(('tokens' in token && token.tokens) || [token]).trim()
  }
}

function listItem({ task, checked, tokens }: Tokens.ListItem, marker: string): string {
  const box = task ? `${checked ? '☑' : '☐'} ` : ''
  return marker + prefixed(' '.repeat(marker.length), box + blocks(tokens)).trimStart()
}

const inline = (tokens: Token[]): string => (tokens as MarkedToken[]).map(span).join('')

function span(token: MarkedToken): string {
  switch (token.type) {
    case 'strong':
      return `**${inline(token.tokens)}**`
    case 'em':
      return `*${inline(token.tokens)}*`
    case 'del':
      return `~~${inline(token.tokens)}~~`
    case 'codespan':
      // Viewers disagree on where code within a line ends, so what would be live outside it is escaped instead.
      return /[`<|]|\][(:]|\\$/.test(token.text) ? words(token.text) : `\`${token.text}\``
    case 'link':
      return link(token.href, inline(token.tokens))
    case 'image':
      return link(token.href, words(`[image: ${token.text}]`))
    case 'br':
      return ' '
    case 'checkbox':
      return ''
    default:
      return words('text' in token ? token.text : token.raw)
  }
}

function link(href: string, label: string): string {
  const address = webAddress(href)?.replace(/[()[\]`|\\]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`)
  return address ? `[${label}](${address})` : label
}
