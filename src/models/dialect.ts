/** Servers differ in what they accept, and a model's name does not tell. A dialect is learnt from their refusals. */
import { hash } from 'node:crypto'
import type { Message } from '../core/model'
import type { Image } from '../protocol/entries'
import { isRecord } from './json'

export interface Dialect {
  /** Request parameters to leave out. */
  without: string[]
  /** `required` also gives a blank to messages that have no reasoning of their own. */
  reasoning: 'replayed' | 'omitted' | 'required'
  seesImages: boolean
  /** The data of images that the server could not read. */
  badImages: string[]
  /** The server refuses the call ids that another provider made. */
  plainIds?: boolean
  /** Gemini refuses a call without its signature, even one that another model made. */
  signsCalls?: boolean
  /** The highest output cap that the model takes. */
  mostTokens?: number
  /** The model takes a budget for thinking, instead of an effort. */
  budgetsThinking?: boolean
  /** Replays whose signatures no longer fit the conversation. */
  unbound?: ReadonlySet<unknown>
}

export interface Sent {
  parameters: Record<string, unknown>
  messages: Message[]
}

export interface Adaptation {
  dialect: Dialect
  /** Set when the user loses something by it. */
  warning?: string
}

export const STANDARD: Dialect = { without: [], reasoning: 'replayed', seesImages: true, badImages: [] }

const NO_CAP = 'The model refused the limit on output tokens, so it is left out.'
const NO_EFFORT = 'The model refused the reasoning effort, so it is left out.'

/** The parameters that a request can do without, and how a server names each. */
const OPTIONAL: { name: string; named: RegExp; warning?: string }[] = [
  { name: 'max_tokens', named: /max_tokens/ },
  { name: 'max_completion_tokens', named: /max_(completion_)?tokens/, warning: NO_CAP },
  { name: 'max_output_tokens', named: /max_output_tokens/, warning: NO_CAP },
  { name: 'temperature', named: /temperature/i, warning: 'The model refused the temperature, so it is left out.' },
  { name: 'stream_options', named: /stream_options|include_usage/ },
  { name: 'prompt_cache_key', named: /prompt_cache_key/ },
  { name: 'include', named: /"param":"include|encrypted content is not supported/i },
  { name: 'reasoning', named: /reasoning\.(summary|effort)|reasoning (summaries|is mandatory)|"param":"reasoning"/i },
  {
    name: 'reasoning_effort',
    named: /reasoning.?effort|not support thinking|think(ing)? (value|level|budget)/i,
    warning: NO_EFFORT,
  },
  { name: 'thinking', named: /thinking\.type|['"`]thinking['"`:]|not support thinking/, warning: NO_EFFORT },
  { name: 'output_config', named: /output_config|effort/, warning: NO_EFFORT },
  { name: 'cache_control', named: /cache_control/ },
]

const REASONING = /reasoning_(content|details)|['"`.]reasoning\b|encrypted.content/i
const REASONING_MISSING = /missing.{0,20}reasoning_content|reasoning_content.{0,60}(missing|passed back|required)/i
const BAD_ID = /(tool.call.?id|call_id|tool_calls\[\d+\]\.id).{0,120}(too long|must be|pattern)/i
const UNSIGNED = /missing a thought.signature/i
const IMAGES = /image|vision|multi-?modal/i
const BAD_IMAGE = /(valid|unsupported|process|decode|load) image|image.{0,60}(exceed|too large|corrupt|format)/i

/** The dialect that may satisfy the server's complaint about a request, if there is one. */
export function adapt(
  dialect: Dialect,
  complaint: string,
  sent: Sent,
  required: string[] = [],
): Adaptation | undefined {
  if (BAD_ID.test(complaint) && !dialect.plainIds) return { dialect: { ...dialect, plainIds: true } }
  if (UNSIGNED.test(complaint) && !dialect.signsCalls) return { dialect: { ...dialect, signsCalls: true } }

  const refused = OPTIONAL.find(
    ({ name, named }) => sent.parameters[name] !== undefined && !required.includes(name) && named.test(complaint),
  )
  const { reasoning } = sent.parameters
  const losesEffort = refused?.name === 'reasoning' && isRecord(reasoning) && reasoning.effort
  const warning = losesEffort ? NO_EFFORT : refused?.warning
  if (refused) return { dialect: { ...dialect, without: [...dialect.without, refused.name] }, warning }

  const images = sent.messages.flatMap((message) => (message.role === 'assistant' ? [] : show(message, dialect).images))
  if (images.length > 0 && IMAGES.test(complaint)) {
    return BAD_IMAGE.test(complaint)
      ? {
          dialect: { ...dialect, badImages: [...dialect.badImages, ...images.map((image) => image.data)] },
          warning: 'The model could not read an image, so the images up to here are left out.',
        }
      : { dialect: { ...dialect, seesImages: false }, warning: 'This model takes no images, so they are left out.' }
  }

  if (REASONING_MISSING.test(complaint)) {
    return dialect.reasoning === 'required' ? undefined : { dialect: { ...dialect, reasoning: 'required' } }
  }
  if (REASONING.test(complaint) && dialect.reasoning === 'replayed') {
    return { dialect: { ...dialect, reasoning: 'omitted' } }
  }
  return undefined
}

/** What the model is shown of a message: the images that it can take, and a note for each of the others. */
export function show(message: { text: string; images?: Image[] }, dialect: Dialect): { text: string; images: Image[] } {
  const shown = { text: message.text, images: [] as Image[] }
  for (const image of message.images ?? []) {
    const readable = /^image\/(png|jpeg|gif|webp)$/.test(image.mediaType) && !dialect.badImages.includes(image.data)
    if (readable && dialect.seesImages) shown.images.push(image)
    else shown.text += `\n[An image (${image.mediaType}) was left out, because you cannot read it.]`
  }
  return shown
}

/** Nine letters and digits, which every provider takes. The same id always gives the same. */
export const plainId = (id: string): string => hash('sha256', id, 'base64').replace(/\W/g, '').slice(0, 9)

export const callId = (id: string, { plainIds }: Dialect): string => (plainIds ? plainId(id) : id)

export function dataUrl({ mediaType, data }: Image): string {
  return `data:${mediaType};base64,${data}`
}
