/** Mulberry32, so that a seed always gives the same work. */
export function random(seed: number) {
  let state = seed >>> 0
  const next = () => {
    state = (state + 0x6d2b79f5) >>> 0
    let t = Math.imul(state ^ (state >>> 15), state | 1)
    t ^= t + Math.imul(t ^ (t >>> 7), t | 61)
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32
  }
  const int = (min, max) => min + Math.floor(next() * (max - min + 1))
  return { int, pick: (list) => list[int(0, list.length - 1)] }
}
