import type { Image } from '../protocol/entries'
import { formatSize } from './text'

// The strictest limits among providers, since a refused image would spoil every later request.
const MAX_BYTES = 3_750_000
const MAX_SIDE = 8000
const MEDIA_TYPES: Record<string, string> = {
  png: 'image/png',
  jpg: 'image/jpeg',
  gif: 'image/gif',
  webp: 'image/webp',
}

/** Goes by the bytes, whatever they are said to be. Throws unless every provider would take them. */
export async function imageForModel(bytes: Uint8Array): Promise<{ image: Image; size: string }> {
  const { imageSize } = await import('image-size')
  const { type = '', width, height } = imageSize(bytes)
  const [mediaType, size] = [MEDIA_TYPES[type], `${width}×${height}`]
  if (!mediaType) throw new Error(`It is really a ${type} image. Only PNG, JPEG, GIF and WebP can be shown.`)
  if (bytes.length > MAX_BYTES || Math.max(width, height) > MAX_SIDE) {
    const limits = `${formatSize(MAX_BYTES)} and ${MAX_SIDE} pixels a side`
    throw new Error(`The image (${formatSize(bytes.length)}, ${size}) is over the limit of ${limits}.`)
  }
  return { image: { mediaType, data: Buffer.from(bytes).toString('base64') }, size }
}
