import type { ToolCall } from '../../protocol/entries'
import { parseJson } from '../json'

/** A piece of a tool call. Servers leave out, blank or repeat any of these fields. */
export interface Fragment {
  index?: number | null
  id?: string | null
  function?: { name?: string | null; arguments?: unknown } | null
  /** Gemini's thought signature. */
  extra_content?: unknown
}

export interface PartialCall extends ToolCall {
  wireIndex?: number
  extra?: unknown
}

/** Adds a fragment to the call that it continues, or starts a new call. Returns that call and what it gained. */
export function addFragment(calls: PartialCall[], fragment: Fragment): { call: PartialCall; delta: string } {
  const args = fragment.function?.arguments ?? ''
  const piece: PartialCall = {
    wireIndex: fragment.index ?? undefined,
    id: fragment.id ?? '',
    name: fragment.function?.name ?? '',
    arguments: typeof args === 'string' ? args : JSON.stringify(args),
    extra: fragment.extra_content,
  }
  const call = continued(calls, piece)
  if (call) {
    call.id ||= piece.id
    if (piece.name !== call.name) call.name += piece.name
    call.arguments += piece.arguments
    call.extra ??= piece.extra
  } else calls.push(piece)
  return { call: call ?? piece, delta: piece.arguments }
}

function continued(calls: PartialCall[], piece: PartialCall): PartialCall | undefined {
  const atIndex = calls.filter((call) => piece.wireIndex === undefined || call.wireIndex === piece.wireIndex)
  const call = atIndex.findLast(({ id }) => !piece.id || !id || id === piece.id)
  if (!piece.name) {
    // Some servers make up a new id, or count up the index, for every piece of the arguments.
    if (!piece.id) return call ?? calls.at(-1)
    return call ?? atIndex.findLast((other) => !hasWholeArguments(other))
  }
  if (!call?.name) return call
  // After a call's id and before its arguments, a different name is the rest of its name.
  if (piece.name !== call.name) return call.id && !piece.id && !call.arguments ? call : undefined
  // The same name again is a repetition, until the arguments are whole.
  return !hasWholeArguments(call) || (piece.id && !piece.arguments) ? call : undefined
}

export function hasWholeArguments(call: ToolCall): boolean {
  return call.arguments.trimEnd().endsWith('}') && parseJson(call.arguments) !== undefined
}
