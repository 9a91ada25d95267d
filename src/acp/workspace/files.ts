/** The protocol carries only text, so the client supplies the words of a file and the disk its exact bytes. */
import { isUtf8 } from 'node:buffer'
import { mkdir } from 'node:fs/promises'
import { dirname, join, relative } from 'node:path'
import { withoutBom } from '../../core/encoding'
import { encoderOf, hashText, readBytes, sameBytes } from '../../core/files'
import { isInside } from '../../core/paths'
import { messageOf } from '../../core/text'
import type { Workspace } from '../../core/workspace'
import { keepLineEnds, toLf } from '../../tools/editing/line-ends'
import type { Peer } from '../peer'

/** Even with every character escaped, this fits into one message. */
const MAX_BYTES = 4_000_000

const textOf = (bytes: Uint8Array): string => withoutBom(Buffer.from(bytes).toString())

/** There is no telling what a client makes of another encoding, a lone carriage return or a second byte order mark. */
const isPlain = (bytes: Uint8Array): boolean =>
  bytes.length <= MAX_BYTES && isUtf8(bytes) && !/\0|\r(?!\n)|^\ufeff/.test(textOf(bytes))

export function clientFiles(disk: Workspace, peer: Peer): Pick<Workspace, 'readBytes' | 'writeBytes'> {
  const { client, sessionId, capabilities } = peer
  /** The hash of each file's text when the client and the disk last agreed. */
  const agreed = new Map<string, string>()

  /** A file of the project, as the client names it. Undo names it by its real path, although a folder may be a link. */
  async function inClient(path: string): Promise<string | undefined> {
    const real = await disk.realPath(path)
    for (const root of disk.roots) {
      const realRoot = await disk.realPath(root)
      if (isInside(realRoot, real)) return isInside(root, path) ? path : join(root, relative(realRoot, real))
    }
    return undefined
  }

  return {
    async readBytes(given): Promise<Uint8Array> {
      const bytes = await disk.readBytes(given)
      const path = isPlain(bytes) && (await inClient(given))
      if (!path) return bytes
      // A client need not serve every file, such as one that it hides.
      const reply = await client.request('fs/read_text_file', { sessionId, path }).catch(() => undefined)
      if (!reply) return bytes
      const [saved, shown] = [textOf(bytes), toLf(withoutBom(reply.content))]
      if (shown === toLf(saved)) agreed.set(path, hashText(shown))
      // If only the disk has moved on, the editor has yet to notice what a command wrote.
      if (agreed.get(path) === hashText(shown)) return bytes
      return (await encoderOf(disk, path))(keepLineEnds(saved, shown, saved))
    },

    async writeBytes(given, bytes): Promise<void> {
      const before = (await readBytes(disk, given)) ?? new Uint8Array()
      const path = capabilities.fs?.writeTextFile && isPlain(bytes) && isPlain(before) && (await inClient(given))
      if (path) {
        const content = textOf(bytes)
        await mkdir(dirname(path), { recursive: true })
        await client.request('fs/write_text_file', { sessionId, path, content }).catch((error: unknown) => {
          throw new Error(`The editor did not write the file: ${messageOf(error)}`)
        })
        agreed.set(path, hashText(toLf(content)))
      }
      // The client may not have saved, or may have changed the byte order mark, the line ends or the formatting.
      if (!sameBytes(await readBytes(disk, given), bytes)) await disk.writeBytes(given, bytes)
    },
  }
}
