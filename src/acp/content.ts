/** Between the protocol's content blocks and a message with its attachments. */
import { isAbsolute } from 'node:path'
import { unescape as percentDecode } from 'node:querystring'
import { fileURLToPath, pathToFileURL } from 'node:url'
import type { ContentBlock, EmbeddedResource } from '@agentclientprotocol/sdk'
import { decode } from '../core/encoding'
import { imageForModel } from '../core/images'
import { locate, resolvePath, shortPath } from '../core/paths'
import { isSecretPath } from '../core/policy/secrets'
import { clip, messageOf } from '../core/text'
import type { Workspace } from '../core/workspace'
import type { Attachment, Prompt } from '../protocol/entries'
import { Failure } from './failure'

type Roots = Workspace['roots']

export async function promptOf(blocks: ContentBlock[], roots: Roots): Promise<Prompt> {
  const attachments: Attachment[] = []
  let text = ''
  for (const [index, block] of blocks.entries()) {
    if (block.type === 'text') text += (blocks[index - 1]?.type === 'text' ? '\n' : '') + block.text
    else if (block.type === 'resource_link') text += `${/\S$/.test(text) ? ' ' : ''}${mentionOf(block.uri, roots)} `
    else if (block.type === 'audio') throw new Failure('invalid', 'Tiller cannot take audio.')
    else {
      const resource =
        block.type === 'image' ? { ...block, uri: block.uri ?? 'Image', blob: block.data } : block.resource
      const attachment = await attachmentOf(resource, roots)
      attachments.push(attachment)
      // It stands where the user mentioned it.
      if (block.type === 'resource') text += `${/\S$/.test(text) ? ' ' : ''}[${attachment.label}]`
    }
  }
  if (!text.trim() && attachments.length === 0) throw new Failure('invalid', 'The prompt is empty.')
  return { text: text.trim(), attachments: attachments.length > 0 ? attachments : undefined }
}

export const blocksOf = ({ text, attachments = [] }: Prompt): ContentBlock[] => [
  { type: 'text', text },
  ...attachments.flatMap(({ label, image, location }): ContentBlock | [] => {
    if (image) return { type: 'image', mimeType: image.mediaType, data: image.data }
    return location ? { type: 'resource_link', name: label, uri: pathToFileURL(location.path).href } : []
  }),
]

/** The file that an address names, with its lines as in ":3-9". A secret counts as one under any scheme. */
function fileAt(uri: string, roots: Roots): { path: string; lines: string } | undefined {
  if (isAbsolute(uri) || !URL.canParse(uri))
    return isAbsolute(uri) || isSecretPath(uri) ? { path: resolvePath(roots, uri), lines: '' } : undefined
  const url = new URL(uri)
  const [, first, last = first] = /^#L(\d+)(?:[:-]L?(\d+))?$/.exec(url.hash) ?? []
  const lines = first ? `:${first}-${last}` : ''
  if (url.protocol === 'file:' && (!url.host || process.platform === 'win32'))
    return { path: fileURLToPath(url), lines }
  const secret = [percentDecode(url.pathname), ...url.searchParams.values()].find(isSecretPath)
  return secret ? { path: resolvePath(roots, secret), lines } : undefined
}

/** A mention is read through the same tool and rules as the model's own reads. */
function mentionOf(uri: string, roots: Roots): string {
  const file = uri.startsWith('file:') ? fileAt(uri, roots) : undefined
  return file ? `@"${shortPath(roots, file.path)}${file.lines}"` : uri
}

/** With a location, the engine applies that file's rules, as it does to a selection. */
async function attachmentOf(resource: EmbeddedResource['resource'], roots: Roots): Promise<Attachment> {
  const file = fileAt(resource.uri, roots)
  const label = file ? shortPath(roots, file.path) + file.lines : clip(resource.uri, 200)
  const source = { label, location: file && locate(roots, file.path) }
  if ('text' in resource) return { ...source, text: resource.text }
  try {
    const bytes = Buffer.from(resource.blob, 'base64')
    if (resource.mimeType?.startsWith('image/')) return { ...source, image: (await imageForModel(bytes)).image }
    const decoded = await decode(bytes)
    if (!decoded) throw new Error('It is neither text nor an image.')
    return { ...source, text: decoded.text }
  } catch (error) {
    throw new Failure('invalid', `${label} cannot be attached. ${messageOf(error)}`)
  }
}
