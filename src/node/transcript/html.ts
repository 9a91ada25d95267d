/** One page that needs no script and no network. The export and the share server both use it. */
import { hash } from 'node:crypto'
import type { RendererObject } from 'marked'
import { redactionsOf } from './build'
import type { Part, Step, Transcript } from './format'
import { readReplies, webAddress } from './prose'
import { STYLE } from './style'

export const CONTENT_POLICY = `default-src 'none'; style-src 'sha256-${hash('sha256', STYLE, 'base64')}'; base-uri 'none'; form-action 'none'`

const LINE_KINDS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' }

const escaped = (text: string): string => text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`)

function link(href: string, html: string): string {
  const address = webAddress(href)
  return address ? `<a href="${escaped(address)}" rel="noopener noreferrer nofollow">${html}</a>` : html
}

const PROSE: RendererObject = {
  link({ href, tokens }): string {
    return link(href, this.parser.parseInline(tokens))
  },
  // Loading an image would tell its server whatever the address holds.
  image: ({ href, text }) => link(href, escaped(`[image: ${text}]`)),
  heading({ tokens }): string {
    return `<h2>${this.parser.parseInline(tokens)}</h2>`
  },
  code: ({ text }) => `<pre tabindex="0">\n${escaped(text)}</pre>`,
  checkbox: ({ checked }) => (checked ? '☑ ' : '☐ '),
}

export async function toHtml(transcript: Transcript): Promise<string> {
  const { title, parts } = transcript
  const [{ Marked }, replies] = await Promise.all([import('marked'), readReplies(parts)])
  const marked = new Marked({ renderer: PROSE })
  const html: string[] = []
  /** The depths of the steps that are open. */
  const open: number[] = []
  for (const [index, part] of parts.entries()) {
    const tokens = replies.get(part)
    const nextDepth = parts[index + 1]?.depth ?? 0
    if (part.type !== 'step') html.push(tokens ? `<div class="reply">${marked.parser(tokens)}</div>` : plain(part))
    else if (part.diff || part.output || nextDepth > part.depth) {
      html.push(`<details><summary>${lineOf(part)}</summary>${bodyOf(part)}`)
      open.push(part.depth)
    } else html.push(`<p class="step">${lineOf(part)}</p>`)
    for (; (open.at(-1) ?? -1) >= nextDepth; open.pop()) html.push('</details>')
  }
  return page(title, `A chat with Tiller · ${redactionsOf(transcript)}`, html.join('\n'))
}

/** `title` and `remark` are text. */
export function page(title: string, remark: string, html = ''): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${CONTENT_POLICY}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta name="robots" content="noindex, nofollow">
<title>${escaped(title)}</title>
<style>${STYLE}</style>
</head>
<body>
<main>
<header><h1>${escaped(title)}</h1><p>${escaped(remark)}</p></header>
${html}
</main>
</body>
</html>
`
}

function plain(part: Exclude<Part, Step>): string {
  const attached = part.type === 'user' && part.attached ? `<small>Attached: ${escaped(part.attached)}</small>` : ''
  return `<p class="plain ${part.type}">${escaped(part.text)}${attached}</p>`
}

function lineOf({ verb, subject, facts, failed }: Step): string {
  const remarks = facts && ` · ${escaped(facts)}`
  return `<span${failed ? ' class="failed"' : ''}>${escaped(verb)} <code>${escaped(subject)}</code>${remarks}</span>`
}

function bodyOf({ diff, output }: Step): string {
  const coloured = escaped(diff?.trimEnd() ?? '').replace(
    /^([-+@]).*(?:\n\1.*){0,999}\n?/gm,
    (lines, sign: string) => `<span class="${LINE_KINDS[sign]}">${lines}</span>`,
  )
  return [
    diff ? `<pre class="diff" tabindex="0">${coloured}</pre>` : '',
    output ? `<pre tabindex="0">\n${escaped(output)}</pre>` : '',
  ].join('')
}
