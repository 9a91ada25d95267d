import type { RefObject } from 'preact'
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'

const NEAR_END_PX = 8

interface Follow {
  following: boolean
  resume(): void
  pause(): void
}

const distanceToEnd = (element: HTMLElement): number => element.scrollHeight - element.clientHeight - element.scrollTop

/** Keeps a scroller at its end as its content grows, until the user scrolls up. */
export function useFollow(scroller: RefObject<HTMLElement | null>): Follow {
  const [following, setFollowing] = useState(true)
  // Observers need the newest values at once, without waiting for a render.
  const now = useRef({ following: true, top: 0 }).current

  const controls = useMemo(() => {
    const set = (value: boolean): void => {
      now.following = value
      setFollowing(value)
    }
    const resume = (): void => {
      const element = scroller.current
      if (!element) return
      set(true)
      element.scrollTop = element.scrollHeight
      now.top = element.scrollTop
    }
    return { set, resume, pause: () => set(false) }
  }, [scroller, now])

  useLayoutEffect(() => {
    const element = scroller.current
    if (!element?.firstElementChild) return undefined

    // Only a move upwards is the user's: growing content also leaves a gap below, but never lowers scrollTop.
    const onScroll = (): void => {
      if (element.scrollTop < now.top && distanceToEnd(element) > 1) controls.set(false)
      else if (element.scrollTop > now.top && distanceToEnd(element) <= NEAR_END_PX) controls.set(true)
      now.top = element.scrollTop
    }
    const observer = new ResizeObserver(() => {
      if (now.following || distanceToEnd(element) <= 1) controls.resume()
    })
    observer.observe(element)
    observer.observe(element.firstElementChild)
    element.addEventListener('scroll', onScroll, { passive: true })
    return () => observer.disconnect()
  }, [scroller, now, controls])

  return { following, resume: controls.resume, pause: controls.pause }
}
