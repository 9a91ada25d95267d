import type { ComponentChildren, VNode } from 'preact'
import { useContext, useEffect, useRef, useState } from 'preact/hooks'
import { TranscriptContext } from './context'

export const PAGE_ROWS = 25
const ESTIMATED_HEIGHT_PX = PAGE_ROWS * 44
const LOOK_AHEAD = '800px 0px'

interface Props {
  /** Shown at once, without waiting to be seen: the end is where a chat opens and grows. */
  nearEnd: boolean
  render(): ComponentChildren
}

/** A run of rows that exists only near the viewport. Elsewhere an empty box of the same height stands in. */
export function Page({ nearEnd, render }: Props): VNode {
  const { scroller } = useContext(TranscriptContext)
  const element = useRef<HTMLDivElement>(null)
  const [standIn, setStandIn] = useState(nearEnd ? undefined : ESTIMATED_HEIGHT_PX)

  useEffect(() => {
    const page = element.current
    if (!page || nearEnd) return undefined
    const onChange = (entries: IntersectionObserverEntry[]): void => {
      const needed = entries.at(-1)?.isIntersecting || page.contains(document.activeElement)
      setStandIn(needed ? undefined : page.getBoundingClientRect().height)
    }
    const observer = new IntersectionObserver(onChange, { root: scroller.current, rootMargin: LOOK_AHEAD })
    observer.observe(page)
    return () => observer.disconnect()
  }, [scroller, nearEnd])

  const shown = nearEnd || standIn === undefined
  return (
    <div ref={element} style={{ height: shown ? '' : `${standIn}px` }}>
      {shown && render()}
    </div>
  )
}
