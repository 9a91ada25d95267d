import { useEffect, useRef, useState } from 'preact/hooks'
import { type Highlighter, loadHighlighter } from './languages'

/** Beyond this, highlighting would hold up typing, and the rest stays plain. */
const MAX_CHARACTERS = 20_000
const INTERVAL_MS = 200

const NOTHING = { source: '', html: '' }

/**
 * Splits code into a highlighted start and a plain rest. Growing code is highlighted a few times a second,
 * and the newest characters wait in the rest.
 */
export function useHighlight(code: string, language: string): { html: string; rest: string } {
  const [highlight, setHighlight] = useState<Highlighter>()
  const [done, setDone] = useState(NOTHING)
  const doneAt = useRef(Number.NEGATIVE_INFINITY)
  const source = code.slice(0, MAX_CHARACTERS)

  useEffect(() => {
    let current = true
    // If the chunk cannot be loaded, plain code is still readable.
    loadHighlighter(language).then((loaded) => current && setHighlight(() => loaded), console.error)
    return () => {
      current = false
    }
  }, [language])

  useEffect(() => {
    if (!highlight) return undefined
    const run = (): void => {
      setDone({ source, html: highlight(source) })
      doneAt.current = performance.now()
    }
    const timer = setTimeout(run, Math.max(0, doneAt.current + INTERVAL_MS - performance.now()))
    return () => clearTimeout(timer)
  }, [highlight, source])

  const usable = code.startsWith(done.source) ? done : NOTHING
  return { html: usable.html, rest: code.slice(usable.source.length) }
}
