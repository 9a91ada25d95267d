/** Turns what a server returns into the text and images that a model can take. */
import type { ContentBlock } from '@modelcontextprotocol/client'
import { imageForModel } from '../../core/images'
import { clip, formatSize, messageOf, withoutControls } from '../../core/text'
import type { Image } from '../../protocol/entries'
import { loadSdk } from './client/sdk'

const MAX_IMAGES = 4
const MAX_UNKNOWN_BLOCK = 2000
/** They can hold instructions that the user would never see. Joiners and direction marks stay, as writing needs them. */
const INVISIBLE = /[\u{e0000}-\u{e007f}\u200b\u202a-\u202e\u2060-\u206f\ufeff]/gu

export async function readContent(blocks: unknown[], structured?: unknown): Promise<{ text: string; images: Image[] }> {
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

  const { isSpecType } = await loadSdk()
  const parts: string[] = []
  for (const block of blocks)
    parts.push(
      isSpecType.ContentBlock(block)
        ? await read(block as ContentBlock)
        : `[Content of an unknown form: ${clip(JSON.stringify(block ?? null), MAX_UNKNOWN_BLOCK)}]`,
    )
  if (structured !== undefined && structured !== null && !(parts.some(Boolean) && repeats(structured, blocks)))
    parts.push(JSON.stringify(structured))
  return { text: withoutControls(parts.join('\n')).replace(INVISIBLE, ''), images }
}

/** Most servers give the same data both ways, as JSON in a text or with the text wrapped in an object. */
function repeats(structured: unknown, blocks: unknown[]): boolean {
  const said = new Set(leaves([blocks, blocks.map((block) => parsed(Object(block).text))]))
  return leaves(structured).every((leaf) => said.has(leaf))
}

const leaves = (value: unknown): string[] =>
  typeof value === 'object' && value !== null ? Object.values(value).flatMap(leaves) : [String(value)]

function parsed(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return []
  }
}
