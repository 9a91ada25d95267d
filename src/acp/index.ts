import type { LocalOptions } from '../wiring/local'

/** Resolves when the client has gone. Each session brings its own folder. */
export async function serveAcp(_options: Omit<LocalOptions, 'root'> & { mode?: string }): Promise<void> {}
