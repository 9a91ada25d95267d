import fc from 'fast-check'
import { parseHTML } from 'linkedom'
import { marked } from 'marked'
import { expect, test } from 'vitest'
import { toHtml, toMarkdown, transcriptOf } from '../../src/node/transcript'
import { transcript } from '../support/share'

const PIECES = [
  ...[
    '<script>',
    '</pre>',
    '</title>',
    '</details>',
    '<img src=x onerror=1>',
    '<code>',
    '<!--',
    '<',
    '>',
    '"',
    '&lt;',
    '&#60;b&#62;',
  ],
  ...['![a](https://example.com/a)', '[a](javascript:1)', '[a](https://example.com/"onclick="1 "t")', '<mailto:a@b.c>'],
  ...['![a][r]', '\n[r]: data:text/html,1\n', '[a](https://example.com)', 'https://example.com/', 'www.example.com'],
  ...[
    '!',
    '[',
    ']',
    '(',
    ')',
    '\\',
    '`',
    '```',
    '~~~',
    '*',
    '_',
    '|',
    '\n|a|\n|-|\n',
    '- ',
    '- [x] ',
    '1. ',
    '# ',
    '==',
  ],
  ...['\n', '\n\n', '\r', '    ', ' ', 'a'],
]
const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => pieces.join(''))
const depth = fc.nat(2)
const part = fc.oneof(
  fc.record({ type: fc.constantFrom('reply', 'reply', 'notice', 'user'), depth, text, attached: text }),
  fc.record({ type: fc.constant('step'), depth, verb: text, subject: text, facts: text, diff: text, output: text }),
)

const TAGS =
  'header h1 h2 h3 p div span small details summary pre code a em strong del br hr blockquote ul ol li table thead tbody tr th td'
const ATTRIBUTES = ['class', 'href', 'rel', 'tabindex', 'start', 'align']

function expectInert(root) {
  const elements = [...root.querySelectorAll('*')]
  expect(elements.filter(({ localName }) => !TAGS.split(' ').includes(localName)).map(String)).toEqual([])
  expect(elements.flatMap((each) => each.getAttributeNames()).filter((name) => !ATTRIBUTES.includes(name))).toEqual([])
  for (const link of root.querySelectorAll('a')) expect(link.getAttribute('href')).toMatch(/^https?:\/\//)
}

test('no text of a chat becomes markup, an image or a link that is not to the web', async () => {
  const property = fc.asyncProperty(text, fc.array(part, { maxLength: 4 }), async (title, parts) => {
    const chat = { ...transcript('', [...parts, { type: 'user', depth: 0, text: 'The end' }]), title }
    const { document } = parseHTML(await toHtml(chat))
    expectInert(document.querySelector('main'))
    expect(document.head.children).toHaveLength(8)
    expect(document.querySelector('main').lastElementChild.textContent).toBe('The end')

    const viewed = parseHTML(`<main>${marked.parse(await toMarkdown(chat))}</main>`).document.querySelector('main')
    expectInert(viewed)
    expect(viewed.lastElementChild.textContent).toBe('The end\n')
  })
  await fc.assert(property, { seed: 11, numRuns: 200 })
})

test("a reply's own Markdown survives in both formats", async () => {
  const reply =
    'Use **bold**, `a_b` and [docs](https://example.com/a).\n\n1. One\n2. Two\n\n```js\nif (a < b) go()\n```'
  expect(await toMarkdown(transcript(reply))).toContain(reply)
  expect(await toHtml(transcript(reply))).toMatch(/<strong>bold.*<a href="https:\/\/example.com\/a".*<ol>.*<pre/s)
})

test.each([
  ['nested deeply', `${'>'.repeat(100)} a`],
  ['nested past the stack', `${'>'.repeat(20_000)} a`],
  ['one long address used often', `[r]: https://example.com/${'a'.repeat(5000)}\n\n${'[r] '.repeat(500)}`],
  ['a table of missing cells', `${'|a'.repeat(100)}|\n${'|-'.repeat(100)}|\n${'a\n'.repeat(100)}`],
])('Markdown that would grow past all reason is shown as it was written: %s', async (_, reply) => {
  expect(await toHtml(transcript(reply))).toContain('<p class="plain reply">')
})

const cleaned = (text, env = {}) => transcriptOf([{ type: 'user', id: '1', text }], env, (same) => same).parts[0].text

test.each([
  ['/home/ada', '/home/ada/a file:///home/ada \\/home\\/ada %2Fhome%2Fada -I/home/ada.', '~/a file://~ ~ ~ -I~.'],
  ['/home/ada', '/home/adam /home/ada.b', '/home/adam /home/ada.b'],
  ['/root', 'src/root /root/a', 'src/root ~/a'],
  ['/', 'a/b /', 'a/b /'],
  ['/Users/José', '/users/jose\u0301 /Users/Jos%C3%A9', '~ ~'],
  ['C:\\Users\\A B', 'c:\\users\\a b\\x C:\\\\Users\\\\A B C:/Users/A B /c/Users/A\\ B', '~\\x ~ ~ ~'],
  ['C:\\Users\\A B', '/mnt/c/Users/A B file:///c%3A/Users/A%20B', '~ file:///~'],
])('the home %s is hidden in %s', (HOME, text, expected) => {
  expect(cleaned(text, { HOME })).toBe(expected)
})

test.each([
  ['export STRIPE_KEY=abc', 'export STRIPE_KEY=#'],
  ['+APP_SECRET="two words"', '+APP_SECRET=#'],
  ['DB_PASSWORD="two words"', 'DB_PASSWORD=#'],
  ['  API_TOKEN: abcdef', '  API_TOKEN: #'],
  ['{"password": "swordfish"}', '{"password": "#"}'],
  ['"password": "correct horse", "SMTP_PASS": "hunter2"', '"password": "#", "SMTP_PASS": "#"'],
  [
    'smtp_pass=hunter3\nDB_PASSWORD = correcthorse\n+password: correcthorse',
    'smtp_pass=#\nDB_PASSWORD = #\n+password: #',
  ],
  ['Authorization: token 0123456789abcdef a;AccountKey=YWJjZGVmZ2hpamts==;', 'Authorization: token # a;AccountKey=#;'],
  ['password = getPassword()\n  password: string', 'password = getPassword()\n  password: string'],
  ['deploy --token abc', 'deploy --token #'],
  ['open\x1b[1msesame-door', '#'],
  ['curl -H opensesa…', 'curl -H #…'],
  ['API_KEY=$KEY NODE_ENV=test PWD=/a token: Token', 'API_KEY=$KEY NODE_ENV=test PWD=/a token: Token'],
])('%j is exported as %j', (text, expected) => {
  expect(cleaned(text, { DOOR_PASS: 'opensesame-door' }).replaceAll('[redacted key]', '#')).toBe(expected)
})
