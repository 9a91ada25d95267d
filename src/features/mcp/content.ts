/** Turns what a server returns into the text and images that a model can take. */
import type { ContentBlock } from '@modelcontextprotocol/client'
import { imageForModel } from '../../core/images'
import { formatSize, messageOf, withoutControls } from '../../core/text'
import type { Image } from '../../protocol/entries'

const MAX_IMAGES = 4

export async function readContent(blocks: ContentBlock[]): Promise<{ text: string; images: Image[] }> {
  const images: Image[] = []

  async function binary(base64: string, mediaType = 'unknown'): Promise<string> {
    const bytes = Buffer.from(base64, 'base64')
    if (!mediaType.startsWith('image/'))
      return `[${formatSize(bytes.length)} of ${mediaType} data, which cannot be shown.]`
    if (images.length === MAX_IMAGES) return `[An image is left out, since only ${MAX_IMAGES} are shown.]`
    try {
      const { image, size } = await imageForModel(bytes)
      images.push(image)
      return `[Image, ${size}.]`
    } catch (error) {
      return `[An image is left out. ${messageOf(error)}]`
    }
  }

  async function read(block: ContentBlock): Promise<string> {
    switch (block.type) {
      case 'text':
        return block.text
      case 'image':
      case 'audio':
        return binary(block.data, block.mimeType)
      case 'resource_link':
        return [`Link to ${block.name}: ${block.uri}`, block.description].filter(Boolean).join('\n')
      case 'resource': {
        const { resource } = block
        return `Resource ${resource.uri}:\n${'text' in resource ? resource.text : await binary(resource.blob, resource.mimeType)}`
      }
    }
  }

  const parts: string[] = []
  for (const block of blocks) parts.push(await read(block))
  return { text: withoutControls(parts.join('\n')), images }
}
