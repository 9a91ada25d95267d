import type { SkillInfo } from '../../src/protocol/offer'
import type { FromWebview } from '../../src/protocol/sidebar'
import { user } from './events'
import { expect, type Sidebar, test } from './sidebar'

const REFRESH: FromWebview = { type: 'refreshOffer' }

const options = ({ page }: Sidebar) => page.getByRole('listbox').getByRole('option')

test.beforeEach(async ({ sidebar }) => {
  await sidebar.open()
  await sidebar.setOffer()
})

test('/ lists skills, both kinds of command and broken files, and asks for a fresh list', async ({ sidebar }) => {
  await sidebar.message.fill('/')
  await expect(options(sidebar)).toHaveText(
    [
      /^\/release-notes \[version\] project Draft the changelog/,
      /^\/review built-in/,
      /^\/new/,
      /^\/model/,
      /^\/rename/,
      /^\/compact/,
      /^torn\/SKILL.md not loaded Its header has no closing/,
    ].map((pattern) => new RegExp(pattern.source.replaceAll(' ', '\\s+'))),
  )
  await sidebar.message.press('ArrowUp')
  await sidebar.message.press('Enter')
  await sidebar.expectPosted(REFRESH, { type: 'open', location: { path: '/project/.claude/skills/torn/SKILL.md' } })
})

for (const [query, how] of [
  ['rlnts', 'scattered letters of its name'],
  ['changelog', 'its description'],
]) {
  test(`a skill is found by ${how}, and inserted for arguments`, async ({ sidebar, page }) => {
    await sidebar.message.fill(`/${query}`)
    await expect(options(sidebar)).toHaveCount(1)
    await page.keyboard.press('Enter')
    await page.keyboard.type('2.0')
    await expect(sidebar.message).toHaveValue('/release-notes 2.0')
  })
}

test('later in a message only skills are offered, and a path is left alone', async ({ sidebar, page }) => {
  await sidebar.message.fill('Then /re')
  await expect(options(sidebar)).toHaveText([/^\/review/, /^\/release-notes/])
  await page.keyboard.press('Tab')
  await expect(sidebar.message).toHaveValue('Then /review ')
  for (const text of ['Look in /res', 'Look in /re/', 'and/re']) {
    await sidebar.message.fill(text)
    await sidebar.frames()
    await expect(options(sidebar)).toHaveCount(0)
  }
})

test('the button opens the skills alone, after what is written', async ({ sidebar, page }) => {
  await sidebar.button('Skills').click()
  await page.keyboard.type('re')
  await expect(options(sidebar)).toHaveText([/^\/review/, /^\/release-notes/])

  await sidebar.message.fill('Fix it and')
  await sidebar.button('Skills').click()
  await page.keyboard.press('ArrowDown')
  await page.keyboard.press('Enter')
  await expect(sidebar.message).toHaveValue('Fix it and /review ')
})

test('of 500 skills a page is drawn, and all are searched', async ({ sidebar, page }) => {
  const skill = (_: unknown, n: number): SkillInfo => ({
    name: `job-${n}`,
    description: '<i>x</i>',
    origin: 'user',
    path: '',
  })
  await sidebar.button('Skills').click()
  await sidebar.setOffer({ skills: Array.from({ length: 500 }, skill), skipped: [] })
  await expect(options(sidebar)).toHaveCount(50)
  await expect(page.getByText('450 more skills')).toBeVisible()
  await page.keyboard.type('499')
  await expect(options(sidebar)).toHaveText([/job-499.*<i>x<\/i>/])
})

test('a loaded skill’s chip has its own icon, and opens its file', async ({ sidebar, page }) => {
  const path = '/skills/review/SKILL.md'
  await sidebar.emit(user('Check it', [{ label: '/review', kind: 'skill', location: { path, label: '/review' } }]))
  await expect(page.locator('.chip .codicon-mortar-board')).toBeVisible()
  await page.getByRole('link', { name: '/review' }).click()
  await sidebar.expectPosted({ type: 'open', location: { path } })
})

test('a refused message comes back with its attachments, and takes no focus', async ({ sidebar }) => {
  await sidebar.button(/^Model/).focus()
  await sidebar.receive({ type: 'returned', prompt: { text: '/reveiw', attachments: [{ label: 'a.ts:1' }] } })
  await expect(sidebar.message).toHaveValue('/reveiw')
  await expect(sidebar.button('Remove a.ts:1')).toBeVisible()
  await expect(sidebar.button(/^Model/)).toBeFocused()
})
