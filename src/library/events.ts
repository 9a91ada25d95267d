import { parseArguments } from '../core/toolbox'
import { type SessionEvent, usageOf } from '../protocol/events'
import type { AgentEvent } from './types'

/** Turns a session's events into the few that callers see. Of a sub-agent, they see only what it spends. */
export function translator(): (event: SessionEvent) => AgentEvent[] {
  const running = new Map<string, string>()

  function translate(event: SessionEvent): AgentEvent[] {
    switch (event.type) {
      case 'text':
      case 'reasoning':
        return [{ type: event.type, delta: event.delta }]
      case 'discard':
        return [{ type: 'discard' }]
      case 'report':
        return [{ type: 'text', delta: event.text }]
      case 'notice':
        return [{ type: 'notice', level: event.level, text: event.text }]
      case 'status':
        return event.until ? [{ type: 'notice', level: 'warning', text: event.text }] : []
      case 'assistant':
        return event.calls.map(({ id, name, arguments: json }) => {
          running.set(id, name)
          return { type: 'tool_start', id, name, args: parseArguments(json) ?? {} }
        })
      case 'result': {
        const { callId: id, outcome, text: output } = event
        const name = running.get(id)
        running.delete(id)
        return name === undefined ? [] : [{ type: 'tool_end', id, name, outcome, output }]
      }
      default:
        return []
    }
  }

  return (event) => {
    const usage = usageOf(event)
    if (!usage) return translate(event)
    const { input, cached, output, cost } = usage
    return [{ type: 'usage', input, cached, output, cost }, ...translate(event)]
  }
}
