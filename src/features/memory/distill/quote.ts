import { withoutSecrets } from '../../../core/redact'
import { oneLine, withoutControls } from '../../../core/text'

/** For any text from a chat or from the model. */
export const cleaned = (text: string): string => withoutSecrets(withoutControls(text), process.env)

/** Secrets go first, since one that has been cut short may no longer look like one. */
export const quote = (text: string, length: number): string => oneLine(cleaned(text), length)
