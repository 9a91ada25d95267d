import { asMarkdown, formatSize, plural } from '../../core/text'
import type { Turn } from '../../core/thread'
import { redactionsOf, type Transcript, toMarkdown, transcriptOf } from '../../node/transcript'
import { unshare, upload } from './client'
import { type ShareHost, serverOf } from './host'
import { linkTo, ShareRecord } from './record'

const SHARE = 'Share'

export async function shareCommand(host: ShareHost, argument: string, turn: Turn): Promise<string> {
  if (argument && argument !== '--yes') throw new Error('Send /share alone, or /share --yes to skip the question.')
  const server = serverOf(host.config())
  const record = new ShareRecord(turn.log.folder)
  const transcript = transcriptOf(turn.history(), host.env, turn.redact)
  if (!argument && !(await isApproved(transcript, server, record, turn))) return 'Nothing was shared.'
  if (serverOf(host.config()) !== server) throw new Error('The share server has changed. Send /share again.')

  turn.emit({ type: 'status', text: 'Sharing' })
  return record.exclusively(async () => {
    const copy = record.copyAt(server)
    const expiry = await upload(record, copy, transcript, await host.credentialFor(server), turn.signal)
    record.isStopped = false
    const remarks = [redactionsOf(transcript), ...(expiry ? [`It expires on ${expiry}`] : []), '`/unshare` deletes it']
    return `Shared at <${linkTo(copy)}>\n\n${remarks.join('. ')}.`
  })
}

async function isApproved(transcript: Transcript, server: string, record: ShareRecord, turn: Turn): Promise<boolean> {
  const markdown = await toMarkdown(transcript)
  const path = record.writePreview(markdown)
  const steps = transcript.parts.filter(({ type }) => type === 'step').length
  const extent = `${plural(steps, 'step')}, ${formatSize(Buffer.byteLength(markdown))}, ${redactionsOf(transcript)}`
  if (turn.unattended)
    throw new Error(
      `Nothing was shared, since nobody is there to ask. Read ${path} (${extent}), then send /share --yes.`,
    )
  const target = encodeURI(path.replaceAll('\\', '/')).replace(/[#?]/g, encodeURIComponent)
  turn.emit({
    type: 'report',
    text: `[Read the preview](<${target}>) of “${asMarkdown(transcript.title)}”: ${extent}. Redaction can miss a secret.`,
  })
  const question = { kind: 'choice' as const, text: `Publish this chat on ${server}?`, options: [SHARE, 'Cancel'] }
  const answer = await turn.ask(question, turn.signal)
  return answer.kind === 'choice' && answer.text === SHARE
}

/** It works whatever the settings now say. */
export async function unshareCommand(argument: string, turn: Turn): Promise<string> {
  if (argument && argument !== '--forget') throw new Error('Send /unshare alone, or /unshare --forget.')
  const record = new ShareRecord(turn.log.folder)
  record.isStopped = true
  if (argument) {
    await record.exclusively(async () => record.forget())
    return 'Tiller has forgotten the shared copy. If its server still has it, it stays until it expires.'
  }
  if (!record.read()) return 'This chat is not shared, and will not be until you send `/share`.'
  await unshare(record, turn.signal).catch(({ message }: Error) => {
    throw new Error(`${message} The copy may still be there. Try again, or give it up with /unshare --forget.`)
  })
  return 'The shared copy is deleted, and its link no longer works.'
}
