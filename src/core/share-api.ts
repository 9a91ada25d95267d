/** What a client and a share server agree on. docs/sharing.md has the whole API. */
import { createHash } from 'node:crypto'

export const TOKEN_HEADER = 'share-token'
/** 32 random bytes in base64url. */
export const TOKEN = /^[\w-]{43}$/

/**
 * The owner makes up the token, and the id follows from it. So the link is known before the upload, an upload can be
 * repeated, and the server keeps no secret. It is hexadecimal because a disk may ignore letter case.
 */
export const shareId = (token: string): string => createHash('sha256').update(token).digest('hex').slice(0, 32)
