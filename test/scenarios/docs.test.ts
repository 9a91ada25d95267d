import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import * as check from '../support/doc-examples'
import { PAGES, tokensOf } from '../support/docs'

/** A block is named by its page, language and text, and the first pattern that matches decides. */
const CHECKS = [
  [/^docs\/library.md [jt]s /, check.library],
  [/^docs\/workflows.md js /, check.workflow],
  [/^docs\/company.md jsonc /, check.policy],
  [/^docs\/company.md sh openssl/, check.signing],
  [/^docs\/acp.md json /, check.zed],
  [/^docs\/skills.md json /, check.keybindings],
  [/^docs\/skills.md markdown /, check.skill],
  [/^docs\/modes.md markdown /, check.mode],
  [/^docs\/memory.md markdown /, check.memory],
  [/^docs\/sharing.md jsonc \{ "version"/, check.sharedChat],
  [/^\S+ jsonc /, check.settings],
  [/^\S+ sh /, check.commandLines],
  [/^\S+ plain \//, check.slashCommands],
]

/** Blocks with nothing to run, and why. */
const NOT_RUN = [
  [/^docs\/architecture.md plain protocol ←/, 'a diagram, whose rule the linter enforces'],
  [/^docs\/command-output.md plain \[170 passing/, 'shows output, and not its input'],
  [/^docs\/sessions.md plain ~\/.tiller\/projects/, 'a map of a folder'],
]

const blocks = PAGES.flatMap((page) =>
  tokensOf(page, 'code').map((block) => ({
    ...block,
    name: `${page} ${block.lang || 'plain'} ${block.text.replace(/\s+/g, ' ').slice(0, 50)}`,
  })),
)
const lookUp = (table, { name }) => table.find(([pattern]) => pattern.test(name))?.[1]

for (const block of blocks.filter((each) => !lookUp(NOT_RUN, each))) {
  test(block.name, async () => {
    const run = lookUp(CHECKS, block)
    expect(run, 'Add this block to CHECKS, or with its reason to NOT_RUN').toBeDefined()
    await run(block)
  })
}

test.each(NOT_RUN)('one block is not run, %s: %s', (pattern) => {
  expect(blocks.filter(({ name }) => pattern.test(name))).toHaveLength(1)
})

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
