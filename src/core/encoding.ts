import { isUtf8 } from 'node:buffer'

const BOM = '\ufeff'

/** Guessing among fewer encodings is right more often on source code, which is nearly all ASCII. */
const CANDIDATES = [
  ...['utf-16', 'utf-16-le', 'utf-16-be', 'cp1252', 'cp1251'],
  ...['cp932', 'euc-jp', 'gb18030', 'big5', 'cp949'],
]

const MERE_GUESS = 0.04

export interface Decoded {
  /** Without a byte order mark. */
  text: string
  /** Encodes new text as the old was. Throws rather than lose a character or change an untouched byte. */
  encode(text: string): Uint8Array
}

interface Codec {
  name: string
  decode(bytes: Buffer): string
  encode(text: string): Buffer
}

const UTF8: Codec = { name: 'UTF-8', decode: (bytes) => bytes.toString(), encode: (text) => Buffer.from(text) }

/** Gives nothing for binary data. */
export async function decode(data: Uint8Array): Promise<Decoded | undefined> {
  const bytes = asBuffer(data)
  const codec = await codecOf(bytes)
  if (!codec) return undefined
  const whole = codec.decode(bytes)
  const bom = whole.startsWith(BOM) ? BOM : ''
  return {
    text: whole.slice(bom.length),
    encode(text): Uint8Array {
      const encoded = codec.encode(bom + text)
      if (codec === UTF8 && isUtf8(bytes)) return encoded
      if (!codec.encode(whole).equals(bytes)) {
        throw new Error(`The file is not valid ${codec.name} throughout, so an edit would alter other bytes.`)
      }
      const lost = [...new Set(text)].find((character) => codec.decode(codec.encode(character)) !== character)
      if (lost)
        throw new Error(`The file is in ${codec.name}, which has no "${lost}". Use an escape or another character.`)
      return encoded
    },
  }
}

async function codecOf(bytes: Buffer): Promise<Codec | undefined> {
  if (isUtf8(bytes) && !bytes.includes(0)) return UTF8
  // A stray byte or two must not have the whole of a UTF-8 file read as something else.
  const start = bytes.includes(0) ? 0 : bytes.findIndex((byte) => byte > 0x7f)
  const sample = bytes.toString('utf8', start, start + 100_000)
  const count = (pattern: RegExp): number => sample.match(pattern)?.length ?? 0
  const isMostlyUtf8 = count(/\ufffd/g) <= count(/[^\p{ASCII}\ufffd]/gu) / 2 && count(/\0/g) <= sample.length / 20
  return isMostlyUtf8 ? UTF8 : detectCodec(bytes)
}

async function detectCodec(bytes: Buffer): Promise<Codec | undefined> {
  const [{ detect }, iconv] = await Promise.all([import('jschardet'), import('iconv-lite')])
  const { encoding, confidence } = detect(evidenceIn(bytes), { detectEncodings: CANDIDATES })
  // The byte order is named, so that it is written back as it was.
  const ordered = encoding === 'UTF-16' ? (bytes[0] === 0xfe ? 'UTF-16BE' : 'UTF-16LE') : encoding
  const name = confidence < MERE_GUESS ? 'Windows-1252' : ordered
  if (!name || !iconv.encodingExists(name)) return undefined
  return {
    name,
    decode: (data) => iconv.decode(data, name, { stripBOM: false }),
    encode: (text) => Buffer.from(iconv.encode(text, name)),
  }
}

/** In a page of code, one Japanese comment is outweighed by the English around it. So only such words are judged. */
function evidenceIn(bytes: Buffer): Buffer {
  if (bytes.includes(0) || bytes[0] === 0xff || bytes[0] === 0xfe) return bytes
  const words = bytes.toString('latin1').split(/[ \t\r\n]+/)
  return Buffer.from(words.filter((word) => /[\x80-\xff]/.test(word)).join(' '), 'latin1')
}

export const withoutBom = (text: string): string => (text.startsWith(BOM) ? text.slice(1) : text)

/** Without a copy. */
export const asBuffer = (data: Uint8Array): Buffer => Buffer.from(data.buffer, data.byteOffset, data.byteLength)
