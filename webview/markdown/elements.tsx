/** Turns a block's HTML into Preact elements, so that links and code blocks are components at any depth. */
import DOMPurify from 'dompurify'
import { type ComponentChild, h } from 'preact'
import { Link } from '../controls/link'
import { Scroller } from '../controls/panel'
import { CodeBlock } from './code-block'
import { codeTarget, hrefTarget } from './targets'

const TAGS = 'p br hr h1 h2 h3 h4 h5 h6 blockquote ul ol li pre code em strong del span a table thead tbody tr th td'
const ATTRIBUTES = ['class', 'start', 'align']

export function toElements(html: string): ComponentChild[] {
  const fragment = DOMPurify.sanitize(html, {
    ALLOWED_TAGS: TAGS.split(' '),
    ALLOWED_ATTR: ['href', ...ATTRIBUTES],
    // DOMPurify would take `cart.ts:12` for a scheme. `hrefTarget` judges every address instead, more strictly.
    ADD_URI_SAFE_ATTR: ['href'],
    RETURN_DOM_FRAGMENT: true,
  })
  return fragment ? convertChildren(fragment) : []
}

const convertChildren = (parent: Node): ComponentChild[] => Array.from(parent.childNodes, convert)

function convert(node: Node): ComponentChild {
  if (!(node instanceof Element)) return node.textContent
  const tag = node.localName
  if (tag === 'pre') {
    const language = node.firstElementChild?.className.replace('language-', '') ?? ''
    return <CodeBlock code={node.textContent.replace(/\n$/, '')} language={language} />
  }

  const children = convertChildren(node)
  // A reply's headings are all one level below the sidebar's own, whatever their size.
  if (/^h\d$/.test(tag)) return <h2 class={tag}>{children}</h2>
  const element = h(tag, Object.fromEntries(ATTRIBUTES.map((name) => [name, node.getAttribute(name)])), children)
  switch (tag) {
    case 'a': {
      const target = hrefTarget(node.getAttribute('href') ?? '')
      return target ? <Link target={target}>{children}</Link> : children
    }
    case 'code': {
      const target = node.closest('a') ? undefined : codeTarget(node.textContent)
      return target ? <Link target={target}>{element}</Link> : element
    }
    case 'table':
      return <Scroller label="Table">{element}</Scroller>
    default:
      return element
  }
}
