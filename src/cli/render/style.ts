/** The system theme: the terminal's own text and background, and its own sixteen colours. */
import { withoutControls } from '../../core/text'

export type Style = (text: string) => string

/** Whether the cursor can be moved. */
export const isCapable = Boolean(process.stdout.isTTY) && process.env.TERM !== 'dumb'

const isStyled = isCapable && !process.env.NO_COLOR

/** Each line is closed by itself, so that it can be printed or dropped alone. */
const style =
  (on: number, off: number): Style =>
  (text) =>
    isStyled ? text.replace(/[^\n]+/g, `\x1b[${on}m$&\x1b[${off}m`) : text

export const plain: Style = (text) => text
export const bold = style(1, 22)
export const dim = style(2, 22)
export const italic = style(3, 23)
export const underline = style(4, 24)
export const struck = style(9, 29)
export const red = style(31, 39)
export const green = style(32, 39)
export const yellow = style(33, 39)
export const blue = style(34, 39)
export const magenta = style(35, 39)
export const cyan = style(36, 39)

/** Code needs its backticks where it cannot have a colour. */
export const code: Style = (text) => (isStyled ? cyan(text) : `\`${text}\``)

/** Outside text, with nothing left in it that steers the terminal or reorders a line. */
export const safe = (text: string): string => withoutControls(text).replace(/[\u202a-\u202e\u2066-\u2069]/g, '')
