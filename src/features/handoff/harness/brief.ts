/** What a CLI is told. */
import type { Attachment, HarnessEntry } from '../../../protocol/entries'

/** The command in the last line of the form "Check: `COMMAND`". In a one-line brief, it may end that line. */
export function checkIn(brief: string): string | undefined {
  return [...brief.matchAll(/(?:^|\s)Check: *(`+)(.+?)\1\.?[ \t\r]*$/gm)].at(-1)?.[2]?.trim()
}

/** Adds what the CLI cannot know: how the check went after its last turn, and what it will be held to. */
export function completeBrief(brief: string, check: string | undefined, earlier: HarnessEntry | undefined): string {
  return [
    brief.trim(),
    earlier?.failure && `After your last turn, \`${earlier.check}\` failed:\n${earlier.failure}`,
    check && check !== checkIn(brief) && `Check: \`${check}\``,
  ]
    .filter(Boolean)
    .join('\n\n')
}

/** A file is only named, since the CLI can read it. The user's words come last, so that their check counts. */
export function withAttachments(brief: string, attachments: Attachment[] = []): string {
  const context = attachments.flatMap(({ label, location, text }) =>
    location ? `This concerns ${label}.` : text ? `${label}:\n${text}` : [],
  )
  return [...context, brief].join('\n\n')
}
