import type { RefObject } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import type { Attachment, Prompt } from '../../src/protocol/entries'
import { load, save, useHostMessages } from '../host'

const SAVE_DELAY_MS = 500

/** The message that is being written. */
export interface Draft extends Required<Prompt> {
  input: RefObject<HTMLTextAreaElement | null>
  setText(text: string): void
  /** Appends to what is there, so that nothing typed is lost. */
  add(addition: Partial<Prompt>): void
  remove(attachment: Attachment): void
  clear(): void
  focus(): void
}

const BLANK: Required<Prompt> = { text: '', attachments: [] }

export function useDraft(): Draft {
  const [prompt, setPrompt] = useState(() => load()?.draft ?? BLANK)
  const input = useRef<HTMLTextAreaElement>(null)
  const focus = (): void => input.current?.focus()
  const add = ({ text, attachments = [] }: Partial<Prompt>): void =>
    setPrompt((before) => ({
      text: [before.text, text].filter(Boolean).join('\n'),
      attachments: [...before.attachments, ...attachments],
    }))

  useSaved(prompt)
  useHostMessages((message) => {
    if (message.type === 'returned') add(message.prompt)
    if (message.type !== 'compose') return
    add(message)
    focus()
  })

  return {
    ...prompt,
    input,
    add,
    focus,
    setText: (text) => setPrompt((before) => ({ ...before, text })),
    remove: (gone) => setPrompt((before) => ({ ...before, attachments: before.attachments.filter((a) => a !== gone) })),
    clear: () => setPrompt(BLANK),
  }
}

/** Saving copies every image, which is too slow for each keystroke. With images, text waits for a pause or a blur. */
function useSaved(draft: Required<Prompt>): void {
  const savedAttachments = useRef<Attachment[] | undefined>(undefined)
  useLayoutEffect(() => {
    const write = (): void => save({ draft })
    const canWait = savedAttachments.current === draft.attachments && draft.attachments.some(({ image }) => image)
    savedAttachments.current = draft.attachments
    if (!canWait) return write()

    const timer = setTimeout(write, SAVE_DELAY_MS)
    window.addEventListener('blur', write)
    return () => {
      clearTimeout(timer)
      window.removeEventListener('blur', write)
    }
  }, [draft])
}
