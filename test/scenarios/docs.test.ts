import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { commandsOf, PAGES, tokensOf } from '../support/docs'
import { TILLER_LINES } from '../support/examples/command-lines'
import * as files from '../support/examples/files'
import { NPM_LINES } from '../support/examples/npm-lines'
import * as pictures from '../support/examples/pictures'
import { SLASH_COMMANDS } from '../support/examples/slash-commands'
import { installHarnesses } from '../support/harness'

beforeAll(installHarnesses, 600_000)

/** The first pattern that matches decides. */
function lookUp(table, example) {
  const run = table.find(([pattern]) => pattern.test(example))?.[1]
  expect(run, `Add a way to run this example: ${example}`).toBeDefined()
  return run
}

/** Side by side, since each has a project of its own. All end before the test does, which clears up after them. */
async function runEach(table, examples) {
  const outcomes = await Promise.allSettled(examples.map(async ([line, comment]) => lookUp(table, line)(line, comment)))
  for (const { status, reason } of outcomes) if (status === 'rejected') throw reason
}

/** A block is named by its page, language and text. */
const BLOCKS = [
  [/^docs\/library.md [jt]s /, files.library],
  [/^docs\/workflows.md js /, files.workflow],
  [/^docs\/company.md jsonc /, files.policy],
  [/^docs\/company.md sh openssl/, files.signing],
  [/^docs\/acp.md json /, files.zed],
  [/^docs\/skills.md json /, files.keybindings],
  [/^docs\/skills.md markdown /, files.skill],
  [/^docs\/modes.md markdown /, files.mode],
  [/^docs\/memory.md markdown /, files.memory],
  [/^docs\/sharing.md jsonc \{ "version"/, files.sharedChat],
  [/^\S+ jsonc /, files.settings],
  [/^docs\/architecture.md plain protocol ←/, pictures.layers],
  [/^docs\/command-output.md plain /, pictures.commandOutput],
  [/^docs\/sessions.md plain ~/, pictures.folderMap],
  [/^\S+ sh /, (block) => runEach([...TILLER_LINES, ...NPM_LINES], commandsOf(block))],
  [
    /^\S+ plain \//,
    ({ text }) =>
      runEach(
        SLASH_COMMANDS,
        text.split(/\n(?=\/)/).map((message) => [message]),
      ),
  ],
]

for (const page of PAGES)
  for (const block of tokensOf(page, 'code')) {
    const name = `${page} ${block.lang || 'plain'} ${block.text.replace(/\s+/g, ' ').slice(0, 50)}`
    // package.test.ts runs the shell lines of this page.
    if (!name.startsWith('docs/library.md sh ')) test(name, () => lookUp(BLOCKS, name)(block))
  }

/** As GitHub makes them. */
const anchorsOf = (page) =>
  tokensOf(page, 'heading').map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  )

test('every relative link leads to a file, and to a heading that is there', () => {
  const broken = PAGES.flatMap((page) =>
    tokensOf(page, 'link', 'image').flatMap(({ href }) => {
      const [path, anchor] = decodeURI(href).split('#')
      const target = path ? join(dirname(page), path) : page
      const isGood = URL.canParse(href) || (existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)))
      return isGood ? [] : `${page}: ${href}`
    }),
  )
  expect(broken).toEqual([])
})
