/** A scripted model that plays several agents at once. */
import { EventEmitter, once } from 'node:events'

const textOf = ({ content }) => (typeof content === 'string' ? content : JSON.stringify(content))

/**
 * Gives a script for `startMockModel`. Each request goes to the first of `parts` whose name is in its first message of the
 * user's, and takes the next step of that part's own script. `asked` has the requests by part.
 */
export function team(parts) {
  const asked = Object.fromEntries(Object.keys(parts).map((name) => [name, []]))
  async function route(body, response, request) {
    const first = textOf(body.messages.find(({ role }) => role === 'user'))
    const name = Object.keys(parts).find((each) => first.includes(each))
    asked[name]?.push(body)
    const step = parts[name]?.shift()
    if (step !== undefined) return typeof step === 'function' ? step(body, response, request) : step
    response
      .writeHead(400)
      .end(JSON.stringify({ error: { message: `The script has run out for: ${first.slice(0, 80)}` } }))
  }
  return { script: { shift: () => route }, asked, parts }
}

/** A step that is held back until `open` is called. `reached` resolves when it is asked for. */
export function gate(step) {
  const events = new EventEmitter()
  const opened = once(events, 'open')
  function held(body) {
    events.emit('reach', body)
    return opened.then(() => step)
  }
  return Object.assign(held, { open: () => events.emit('open'), reached: once(events, 'reach').then(([body]) => body) })
}

export const transcript = (request) => request.messages.map(textOf).join('\n')
