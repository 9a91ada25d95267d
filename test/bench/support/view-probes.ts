/** Clocks inside the webview, since a round trip to the browser takes as long as what is being timed. */
import type { FrameLocator } from '@playwright/test'

export async function installProbes(view: FrameLocator) {
  const body = view.locator('body')
  await body.evaluate(() => {
    const probes = { bytes: 0, enterAt: 0, keyMs: [], awaited: undefined, shownAt: undefined }
    const afterPaint = (action) => requestAnimationFrame(() => setTimeout(action))
    window.probes = probes
    addEventListener('message', ({ data }) => {
      probes.bytes += new TextEncoder().encode(JSON.stringify(data)).length
    })
    const onKey = ({ key, timeStamp }) => {
      if (key === 'Enter') probes.enterAt = Date.now()
      else afterPaint(() => probes.keyMs.push(performance.now() - timeStamp))
    }
    addEventListener('keydown', onKey, { capture: true })
    new MutationObserver((records) => {
      const { text, resolve } = probes.awaited ?? {}
      const changed = records.flatMap(({ type, target, addedNodes }) =>
        type === 'childList' ? [...addedNodes] : target,
      )
      if (text && changed.some((node) => node.textContent.includes(text))) afterPaint(() => resolve(Date.now()))
    }).observe(document.body, { subtree: true, childList: true, characterData: true })
  })

  return {
    /** Starts afresh, and watches for the text that will end the turn. */
    expectText: (text) =>
      body.evaluate((_, text) => {
        const shownAt = new Promise((resolve) => Object.assign(window.probes, { awaited: { text, resolve } }))
        Object.assign(window.probes, { bytes: 0, shownAt })
      }, text),
    /** Resolves once that text has been painted. */
    shown: () =>
      body.evaluate(async () => {
        const shownAt = await window.probes.shownAt
        return { shownAt, enterAt: window.probes.enterAt, bytes: window.probes.bytes }
      }),
    /** The time from each key press to the next paint, since this was last asked. */
    keyTimes: () => body.evaluate(() => window.probes.keyMs.splice(0)),
  }
}
