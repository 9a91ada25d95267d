import { writeFileSync } from 'node:fs'
import { redactKeys } from '../core/redact'
import { hasCode, messageOf } from '../core/text'
import { redactionsOf, toHtml, toMarkdown, transcriptOf } from '../node/transcript'
import { parseOptions, type ServerOptions, USAGE } from '../share-server/options'
import type { Local } from '../wiring/local'
import { logOf } from './chat'
import { type Flags, UsageError } from './options'
import { printAside, printOut } from './print'

/** Without a file it prints Markdown, which is the preview. */
export async function exportCommand([id, file, ...extra]: string[], local: Local, flags: Flags): Promise<number> {
  if (!id || extra.length > 0) throw new UsageError('Name one chat: tiller export SESSION_ID [FILE].')
  if (file !== undefined && !/\.(html?|md|markdown)$/i.test(file))
    throw new UsageError("End the file's name in .html or .md, to choose the format.")

  const withoutKey = (text: string): string =>
    redactKeys(text, [flags['api-key'] ?? '', ...local.models.keys, ...local.accounts.secrets])
  const transcript = transcriptOf(logOf(local, id).read(), process.env, withoutKey)
  const document = await (/\.html?$/i.test(file ?? '') ? toHtml : toMarkdown)(transcript)
  if (file) writeNew(file, document)
  else {
    // The reader may stop early, as `head` does.
    process.stdout.on('error', (error) => hasCode(error, 'EPIPE') || process.exit(1))
    printOut(document)
  }
  printAside(`${file ? `Wrote ${file}: ` : ''}${redactionsOf(transcript)}. Read it before you pass it on.`)
  return 0
}

function writeNew(file: string, document: string): void {
  try {
    writeFileSync(file, document, { flag: 'wx' })
  } catch (error) {
    throw hasCode(error, 'EEXIST') ? new Error(`${file} exists already. Remove it, or choose another name.`) : error
  }
}

/** `args` are all that follow `share-server`, whose options are its own. */
export async function shareServerCommand(args: string[]): Promise<number> {
  let options: ServerOptions | 'help'
  try {
    options = parseOptions(args, process.env)
  } catch (error) {
    printAside(`tiller: ${messageOf(error)}\nSee tiller share-server --help.`)
    return 2
  }
  if (options === 'help') {
    printOut(USAGE)
    return 0
  }
  const { startShareServer } = await import('../share-server')
  const server = await startShareServer(options, (error) => printAside(`tiller: ${messageOf(error)}`))
  const { sso, folder } = options
  const stopped = new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve))
  printOut(`Serving shared chats at ${server.url}\n`)
  printAside(`Stored in ${folder}.`)
  printAside(`Publishing: ${sso?.audience ? 'after sign-in' : 'anyone who reaches the server'}.`)
  printAside(`Viewing: ${sso?.clientId ? 'after sign-in' : 'anyone who has the link'}.`)
  await stopped
  await server.close()
  return 0
}
