import { expect, test } from './tiller'

test("a chat moves to another extension's model, which refuses, then calls a tool", async ({
  workbench,
  page,
  tiller,
}) => {
  const { view } = tiller
  workbench.writeFiles({ 'word.txt': 'walrus\n' })
  await tiller.start(['Hello.'])
  await tiller.send('Hi')
  await tiller.finished('Hello.')

  await view.getByRole('button', { name: /^Model:/ }).click()
  await workbench.pick('Reasoning effort')
  await workbench.pick('For hard problems')
  await view.getByRole('button', { name: /^Model:.*high/ }).click()
  await expect(page.locator('.quick-input-list')).toContainText(/mock-model.*scripted\/parrot.*54,321 tokens/)
  await workbench.pick('scripted/parrot')
  await expect(view.getByRole('button', { name: /^Model: scripted\/parrot/ })).toBeVisible()

  await tiller.send('Read the word.')
  await expect(view.getByText(/VS Code has not let Tiller use scripted\/parrot/).first()).toBeVisible()
  await view.getByRole('button', { name: 'Retry' }).click()
  await tiller.finished('Roles: User and Assistant. Paired: true. Word: walrus.')
  expect(tiller.requests).toHaveLength(1)
})
