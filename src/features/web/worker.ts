/** Turns one page of HTML into Markdown. It is a bundle of its own, so nothing here is loaded until a page is. */
import { parentPort, workerData } from 'node:worker_threads'
import { Readability } from '@mozilla/readability'
import { parseHTML } from 'linkedom'
import Turndown from 'turndown'
import { oneLine } from '../../core/text'
import type { Page } from '../../core/web'

/** Past these, finding the article takes many seconds, and the page is given as plain text. */
const MAX_ELEMENTS = 30_000
const MAX_DEPTH = 150
/** An "article" with less of the page's text than this is a fragment of an index or a reference. */
const LEAST_SHARE = 0.25
const UNSEEN = 'script, style, template, svg, iframe, img, title, nav, [hidden]'
const BLOCK = /^(P|DIV|LI|TR|BR|H\d|PRE|DT|DD|SECTION|BLOCKQUOTE)$/

/** As much of the DOM as is used here. The engine is compiled without its types. */
interface Element {
  nodeName: string
  nodeType: number
  textContent: string
  innerHTML: string
  childNodes: Element[]
  querySelector(selector: string): Element | null
  querySelectorAll(selector: string): Element[]
  getAttribute(name: string): string | null
  setAttribute(name: string, value: string): void
  removeAttribute(name: string): void
  remove(): void
}

function toPage(url: string, html: string): Page {
  // The parser does not supply the tags that a page may leave out.
  const { document } = parseHTML(
    `<html><body>${html.replace(/<\/?(!doctype|html|head|body)\b[^<>]*>/gi, '')}</body></html>`,
  )
  const body: Element = document.body
  const title = oneLine(body.querySelector('title')?.textContent ?? '', 200)
  for (const element of body.querySelectorAll(UNSEEN)) element.remove()
  const { text, elements, depth } = survey(body)
  if (elements > MAX_ELEMENTS || depth > MAX_DEPTH) return { url, title, text }

  resolveLinks(body, url)
  const whole = body.innerHTML
  const article = new Readability(document, { keepClasses: true }).parse()
  const isWhole = sizeOf(article?.textContent ?? '') >= sizeOf(text) * LEAST_SHARE
  return { url, title, text: toMarkdown((isWhole && article?.content) || whole) }
}

const sizeOf = (text: string): number => text.replace(/\s+/g, '').length

/** Without recursion, so that no depth is too much. */
function survey(root: Element): { text: string; elements: number; depth: number } {
  const stack: [Element, number][] = [[root, 0]]
  let [text, elements, depth] = ['', 0, 0]
  for (let next = stack.pop(); next; next = stack.pop()) {
    const [node, level] = next
    if (node.nodeType === 3) text += node.textContent
    if (node.nodeType !== 1) continue
    elements++
    depth = Math.max(depth, level)
    text += BLOCK.test(node.nodeName) ? '\n' : /^T[DH]$/.test(node.nodeName) ? ' ' : ''
    for (const child of node.childNodes.toReversed()) stack.push([child, level + 1])
  }
  return { text: text.replace(/\s+/g, (space) => (space.includes('\n') ? '\n' : ' ')).trim(), elements, depth }
}

/** Leaves only the links that can be fetched. */
function resolveLinks(body: Element, url: string): void {
  const resolve = (href: string, base: string): string => (URL.canParse(href, base) ? new URL(href, base).href : '')
  const base = resolve(body.querySelector('base')?.getAttribute('href') ?? '', url) || url
  for (const link of body.querySelectorAll('a[href]')) {
    const href = link.getAttribute('href') ?? ''
    const target = href.startsWith('#') ? '' : resolve(href, base)
    link.removeAttribute('title')
    if (/^https?:/.test(target) && link.textContent.trim()) link.setAttribute('href', target)
    else link.removeAttribute('href')
  }
}

function toMarkdown(html: string): string {
  const turndown = new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-' })
  // It is read, not rendered, and a name such as max_size must be copied as it is.
  turndown.escape = (text): string => text
  return turndown
    .addRule('cell', { filter: ['th', 'td'], replacement: (content) => ` ${content.trim().replace(/\s+/g, ' ')} |` })
    .addRule('row', { filter: 'tr', replacement: (content) => `\n|${content}\n` })
    .addRule('bare code', {
      filter: (node) => node.nodeName === 'PRE' && node.firstChild?.nodeName !== 'CODE',
      replacement: (_, node) => `\n\n\`\`\`\n${node.textContent.trimEnd()}\n\`\`\`\n\n`,
    })
    .turndown(html)
}

parentPort?.postMessage(toPage(workerData.url, workerData.html))
