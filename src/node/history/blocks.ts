/**
 * A file of numbered blocks of 32-bit words, any of which can be read and checked without the rest.
 * It starts with its version, and then the start, length and checksum of each block.
 */
import { readSync } from 'node:fs'

/** Gives the block with that number. Throws if it is damaged. */
export type Blocks = (number: number) => Uint32Array

const UNUSABLE = 'The file is damaged, or of another version.'

const WORD = Uint32Array.BYTES_PER_ELEMENT

const directoryLength = (count: number): number => 1 + 3 * count

/** FNV-1a, a word at a time. */
export function checksum(words: Uint32Array | Uint8Array): number {
  let sum = 0x811c9dc5
  for (let at = 0; at < words.length; at++) sum = Math.imul(sum ^ (words[at] as number), 0x01000193)
  return sum >>> 0
}

export function packBlocks(version: number, blocks: Uint32Array[]): Uint32Array {
  let start = directoryLength(blocks.length)
  const words = new Uint32Array(blocks.reduce((total, block) => total + block.length, start))
  words[0] = version
  for (const [number, block] of blocks.entries()) {
    words.set([start, block.length, checksum(block)], directoryLength(number))
    words.set(block, start)
    start += block.length
  }
  return words
}

/** Reads from an open file of `size` bytes, which should have `count` blocks. */
export function readBlocks(file: number, size: number, version: number, count: number): Blocks {
  function read(start: number, length: number): Uint32Array {
    if ((start + length) * WORD > size) throw new Error(UNUSABLE)
    // Small buffers come from Node's pool, which a search that reads thousands of blocks is much the quicker for.
    const bytes = Buffer.allocUnsafe(length * WORD)
    if (readSync(file, bytes, 0, bytes.length, start * WORD) < bytes.length) throw new Error(UNUSABLE)
    return new Uint32Array(bytes.buffer, bytes.byteOffset, length)
  }

  const directory = read(0, directoryLength(count))
  if (directory[0] !== version) throw new Error(UNUSABLE)
  return (number) => {
    const at = directoryLength(number)
    const block = read(directory[at] ?? 0, directory[at + 1] ?? 0)
    if (checksum(block) !== directory[at + 2]) throw new Error(UNUSABLE)
    return block
  }
}
