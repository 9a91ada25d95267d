import { user } from './events'
import { expect, type Sidebar, test } from './sidebar'

interface Offered {
  name: string
  type: string
  /** Without a size, the file holds no image. */
  size?: [number, number]
}

function offer({ message }: Sidebar, how: 'paste' | 'drop', file: Offered): Promise<void> {
  return message.evaluate(
    async (box, { how, name, type, size }) => {
      const canvas = size && new OffscreenCanvas(...size)
      canvas?.getContext('2d')
      const data = new DataTransfer()
      data.items.add(new File([(await canvas?.convertToBlob({ type })) ?? 'text'], name, { type }))
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data }
      box.dispatchEvent(how === 'paste' ? new ClipboardEvent(how, init) : new DragEvent(how, init))
    },
    { how, ...file },
  )
}

test('pasted and dropped images are sent, a large one scaled down', async ({ sidebar, page }) => {
  await sidebar.open()
  await offer(sidebar, 'paste', { name: 'small.jpg', type: 'image/jpeg', size: [40, 30] })
  await expect(page.getByRole('img', { name: 'small.jpg' })).toHaveJSProperty('naturalWidth', 40)
  await offer(sidebar, 'drop', { name: 'large.png', type: 'image/png', size: [4000, 2000] })
  await expect(page.getByRole('img', { name: 'large.png' })).toHaveJSProperty('naturalWidth', 1568)

  await sidebar.button('Send').click()
  const [message] = await page.evaluate(() => window.posted)
  const attachments = message?.type === 'send' ? message.attachments : []
  expect(attachments.map(({ image }) => image?.mediaType)).toEqual(['image/jpeg', 'image/png'])
  await sidebar.emit(user('', attachments))
  await expect(sidebar.transcript.getByRole('img', { name: 'large.png' })).toHaveJSProperty('naturalHeight', 784)
})

test('another kind of file, or a damaged image, is refused with the reason', async ({ sidebar, page }) => {
  await sidebar.open()
  await offer(sidebar, 'drop', { name: 'logo.svg', type: 'image/svg+xml' })
  await expect(page.getByRole('alert')).toContainText('logo.svg was not attached: only PNG, JPEG, GIF and WebP')
  await offer(sidebar, 'paste', { name: 'cut.png', type: 'image/png' })
  await expect(page.getByRole('alert')).toContainText('cut.png was not attached: it could not be read')
  await expect(sidebar.button('Send')).toBeDisabled()
})
