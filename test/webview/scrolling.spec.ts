import type { SessionEvent } from '../../src/protocol/events'
import { conversation, DIFF, onFile, START, step } from './events'
import { expect, type Sidebar, test } from './sidebar'

const MAX_ELEMENTS = 1500

const more = (last: string): SessionEvent => ({ type: 'text', delta: `${'More.\n\n'.repeat(30)}${last}\n\n` })
const elements = ({ page }: Sidebar): Promise<number> => page.locator('#root *').count()
const scrollTop = ({ transcript }: Sidebar): Promise<number> => transcript.evaluate((element) => element.scrollTop)

async function scrollTo(sidebar: Sidebar, top: number): Promise<void> {
  await sidebar.transcript.evaluate((element, top) => element.scrollTo({ top }), top)
  await sidebar.frames()
}

test('a chat of 2,000 messages opens at its end, and keeps a bounded DOM wherever it is read', async ({
  sidebar,
  page,
}) => {
  await sidebar.open([START, ...conversation(1000)])
  await expect(page.getByText('Answer 999.')).toBeInViewport()
  expect(await elements(sidebar)).toBeLessThan(MAX_ELEMENTS)

  const end = await scrollTop(sidebar)
  for (const fraction of [0.8, 0.6, 0.4, 0.2, 0]) await scrollTo(sidebar, end * fraction)
  await expect(page.getByText('Question 0.')).toBeInViewport()
  await sidebar.emit(more('Newest.'))
  await expect.poll(() => elements(sidebar)).toBeLessThan(MAX_ELEMENTS)
})

test('5,000 steps that arrive live keep a bounded DOM', async ({ sidebar, page }) => {
  await sidebar.open([START])
  for (let batch = 0; batch < 50; batch++) {
    await sidebar.emit(...Array.from({ length: 100 }, (_, i) => step(onFile('edit', `${batch}-${i}.ts`))).flat())
  }
  await expect(page.getByText('49-99.ts')).toBeInViewport()
  await expect.poll(() => elements(sidebar)).toBeLessThan(MAX_ELEMENTS)
})

test('the text does not jump while earlier rows load above it', async ({ sidebar, page }) => {
  await sidebar.open(conversation(200))
  for (let turn = 195; turn > 135; turn -= 3) {
    const question = page.getByText(`Question ${turn}.`)
    const top = await question.evaluate((element) => {
      element.scrollIntoView({ block: 'center' })
      return element.getBoundingClientRect().top
    })
    await sidebar.frames()
    await sidebar.frames()
    expect(Math.abs(((await question.boundingBox())?.y ?? 0) - top)).toBeLessThan(2)
  }
})

test('streaming is followed only from the bottom, and a button jumps back there', async ({ sidebar, page }) => {
  await sidebar.open([START, ...conversation(10)])
  await sidebar.emit(more('First.'))
  await expect(page.getByText('First.')).toBeInViewport()
  await expect(sidebar.button('Jump to latest')).toHaveCount(0)

  const reading = (await scrollTop(sidebar)) - 4
  await scrollTo(sidebar, reading)
  await sidebar.emit(more('Second.'))
  expect(await scrollTop(sidebar)).toBe(reading)

  await sidebar.button('Jump to latest').click()
  await sidebar.emit(more('Third.'))
  await expect(page.getByText('Third.')).toBeInViewport()
})

test('scrolling back to the bottom, or sending a message, resumes following', async ({ sidebar, page }) => {
  await sidebar.open([START, ...conversation(20)])
  await scrollTo(sidebar, 0)
  await scrollTo(sidebar, 1e6)
  await sidebar.emit(more('First.'))
  await expect(page.getByText('First.')).toBeInViewport()

  await scrollTo(sidebar, 0)
  await sidebar.message.fill('Go on')
  await sidebar.message.press('Enter')
  await expect(page.getByText('First.')).toBeInViewport()
})

test('a line stays in place as it opens, and is still open after a scroll far away', async ({ sidebar }) => {
  await sidebar.open([...conversation(20), ...step(onFile('edit', 'src/cart.ts'), { view: DIFF })])
  const line = sidebar.button(/^Edited/)
  const before = await line.boundingBox()
  await line.click()
  await sidebar.frames()
  expect(await line.boundingBox()).toEqual(before)

  await sidebar.emit(...conversation(200))
  await sidebar.button('Jump to latest').click()
  await expect(line).toHaveCount(0)
  await scrollTo(sidebar, 2000)
  await expect(line).toHaveAttribute('aria-expanded', 'true')
})
