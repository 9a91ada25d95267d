import type { Attachment } from '../../src/protocol/entries'

const MEDIA_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp']
/** Providers scale larger images down themselves, so more pixels only slow each request. */
const MAX_EDGE_PX = 1568
const MAX_BYTES = 2_000_000

/** Rejects with a message that is fit to show. */
export async function imageAttachment(file: File): Promise<Attachment> {
  const label = file.name || 'Image'
  if (!MEDIA_TYPES.includes(file.type)) {
    throw new Error(
      `${label} was not attached: only PNG, JPEG, GIF and WebP images can be. Mention other files with @.`,
    )
  }
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(`${label} was not attached: it could not be read as an image.`)
  })
  const scale = Math.min(1, MAX_EDGE_PX / Math.max(bitmap.width, bitmap.height))
  const blob = scale === 1 && file.size <= MAX_BYTES ? file : await shrink(bitmap, scale)
  bitmap.close()
  return { label, image: { mediaType: blob.type, data: await toBase64(blob) } }
}

/** PNG keeps the text in a screenshot sharp. A photograph is too large that way, and becomes a JPEG. */
async function shrink(bitmap: ImageBitmap, scale: number): Promise<Blob> {
  const scaled = (pixels: number): number => Math.max(1, Math.round(pixels * scale))
  const canvas = new OffscreenCanvas(scaled(bitmap.width), scaled(bitmap.height))
  const context = canvas.getContext('2d')
  if (!context) throw new Error('The image was not attached: it could not be scaled down.')
  context.imageSmoothingQuality = 'high'
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height)
  const png = await canvas.convertToBlob({ type: 'image/png' })
  return png.size <= MAX_BYTES ? png : canvas.convertToBlob({ type: 'image/jpeg', quality: 0.85 })
}

function toBase64(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(String(reader.result).replace(/^.*?,/, ''))
    reader.onerror = () => reject(reader.error)
    reader.readAsDataURL(blob)
  })
}
