const OPEN = '<think>'
const CLOSE = '</think>'

export interface Splitter {
  push(content: string): void
  flush(): void
}

/**
 * Tells reasoning from text in content that begins with `<think>…</think>`, however it is cut into pieces.
 * A tag anywhere else is only text: the model may be writing about one.
 */
export function splitThinkTags(emit: (type: 'text' | 'reasoning', delta: string) => void): Splitter {
  let state: 'start' | 'thinking' | 'gap' | 'text' = 'start'
  let held = ''

  function release(type: 'text' | 'reasoning', length = held.length): void {
    if (length > 0) emit(type, held.slice(0, length))
    held = held.slice(length)
  }

  function push(content: string): void {
    held += content
    if (state === 'start') {
      const start = held.trimStart()
      if (start.startsWith(OPEN)) {
        held = start.slice(OPEN.length)
        state = 'thinking'
      } else if (!OPEN.startsWith(start)) state = 'text'
    }
    if (state === 'thinking') {
      const end = held.indexOf(CLOSE)
      if (end >= 0) {
        release('reasoning', end)
        held = held.slice(CLOSE.length)
        state = 'gap'
      } else {
        const tag = held.lastIndexOf('<')
        release('reasoning', tag >= 0 && CLOSE.startsWith(held.slice(tag)) ? tag : held.length)
      }
    }
    if (state === 'gap') {
      held = held.trimStart()
      if (held) state = 'text'
    }
    if (state === 'text') release('text')
  }

  return { push, flush: () => release(state === 'thinking' ? 'reasoning' : 'text') }
}
