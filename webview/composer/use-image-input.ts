import { useLayoutEffect, useState } from 'preact/hooks'
import { imageAttachment } from './images'
import type { Draft } from './use-draft'

interface ImageInput {
  /** Why the latest files were not attached. */
  refusal?: string
  dismiss(): void
  onPaste(event: ClipboardEvent): void
}

/** Attaches images that are pasted into the composer, or dropped anywhere on the view. */
export function useImageInput(draft: Draft): ImageInput {
  const [refusal, setRefusal] = useState<string>()

  const attach = async (event: Event, files: FileList | undefined): Promise<void> => {
    if (!files?.length) return
    event.preventDefault()
    const results = await Promise.allSettled(Array.from(files, imageAttachment))
    draft.add({ attachments: results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : [])) })
    setRefusal(results.find((result) => result.status === 'rejected')?.reason.message)
  }

  useLayoutEffect(() => {
    const onDragOver = (event: DragEvent): void => {
      if (event.dataTransfer?.types.includes('Files')) event.preventDefault()
    }
    const onDrop = (event: DragEvent): Promise<void> => attach(event, event.dataTransfer?.files)
    document.addEventListener('dragover', onDragOver)
    document.addEventListener('drop', onDrop)
    return () => {
      document.removeEventListener('dragover', onDragOver)
      document.removeEventListener('drop', onDrop)
    }
  })

  const onPaste = (event: ClipboardEvent): void => {
    // Office programs copy a picture of the text along with the text, which is what the user means.
    const types = event.clipboardData?.types ?? []
    if (!(types.includes('text/plain') && types.includes('text/html'))) void attach(event, event.clipboardData?.files)
  }
  return { refusal, dismiss: () => setRefusal(undefined), onPaste }
}
