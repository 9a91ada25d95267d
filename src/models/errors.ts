/** Turns whatever went wrong with a request into an error that a user can act on. */

import { isDropped } from '../core/http/fetch'
import { isLoopback } from '../core/http/loopback'
import { proxyFor } from '../core/http/proxy'
import { ModelError, type ModelErrorKind } from '../core/model'
import type { Endpoint } from './http/client'
import { isRecord, positive } from './json'
import { presetFor, serverName } from './presets'

interface Details {
  status?: number
  /** The same request may work later. */
  retry?: boolean
  retryAfterMs?: number
  /** The server's own words, when they may name a part of the request that it will not take. */
  complaint?: string
  contextWindow?: number
}

export class Failure extends ModelError {
  constructor(
    kind: ModelErrorKind,
    message: string,
    readonly details: Details = {},
  ) {
    super(kind, message, details.contextWindow)
  }
}

/** An error that a server reported inside a 200 response. */
export class ReportedError extends Error {
  constructor(readonly body: unknown) {
    super('The server reported an error.')
  }
}

const MAX_QUOTED = 600
const OVERFLOW =
  /context_length_exceeded|exceed_context_size|exceeds? (the )?(available )?context|maximum (context|prompt) length|prompt (is )?too long|input token count.*exceeds|greater than the context length|token count.*exceeds the limit|context (size|length) (has been )?exceeded/i
const STATED_WINDOW =
  /(?:"n_ctx":|(?:context|prompt) length (?:is|of only) |tokens > |tokens allowed \(|exceeds the limit of )(\d+)/i
const QUOTA =
  /insufficient.(quota|balance|credits)|exceeded your current quota|credit balance|usage.limit|hard.limit|billing_error/i
/** Gemini words its per-minute limit as an exhausted quota, but says when to come back. */
const BRIEF_LIMIT = /(retry|try again) in [\d.]+ ?m?s/i
const BAD_KEY = /invalid.api.key|api key not valid|authentication_error/i
const UNKNOWN_MODEL =
  /model_not_found|DeploymentNotFound|not_found_error.{0,20}model: |model\b.{0,100}\b(not found|not exist)|(unknown|invalid|not a valid) model/i

export function explain(error: unknown, endpoint: Endpoint): ModelError {
  if (error instanceof ModelError) return error
  if (error instanceof ReportedError) return fromServer(error.body, endpoint)
  if (error instanceof TypeError) {
    return new Failure(
      'rejected',
      `The reply of ${serverName(endpoint.baseUrl)} could not be understood: ${error.message}`,
    )
  }
  if (isRecord(error) && error.status === 407) {
    return new Failure('unreachable', 'The proxy wants a user name and password (407). Add them to its URL.')
  }
  if (isRecord(error) && typeof error.status === 'number' && error.headers instanceof Headers) {
    return fromServer(error.error, endpoint, error.status, error.headers)
  }
  return fromConnection(error, endpoint)
}

function fromServer(body: unknown, endpoint: Endpoint, httpStatus?: number, headers?: Headers): Failure {
  const report = unwrap(body)
  const whole = JSON.stringify(report)
  const status = httpStatus ?? positive(report.code)
  const kind = classify(whole, status)
  const moved = headers?.get('location')
  const words = redact(moved ? `It has moved to ${moved}` : wordsOf(report), endpoint).slice(0, MAX_QUOTED)
  const lead = `${serverName(endpoint.baseUrl)} ${httpStatus ? `answered ${httpStatus}` : 'reported an error'}`
  return new Failure(kind, words ? `${lead}: ${words}` : `${lead}.`, {
    status: httpStatus,
    retry: kind === 'transient',
    retryAfterMs: headers && retryAfterMs(headers),
    complaint: (kind === 'rejected' || kind === 'transient') && status !== 429 ? whole : undefined,
    contextWindow: kind === 'overflow' ? positive(Number(STATED_WINDOW.exec(whole)?.[1])) : undefined,
  })
}

export function classify(report: string, status?: number): ModelErrorKind {
  if (status === 402 || (QUOTA.test(report) && !BRIEF_LIMIT.test(report))) return 'quota'
  if (status === 429) return 'transient'
  if (status === 413 || OVERFLOW.test(report)) return 'overflow'
  if (status === 401 || BAD_KEY.test(report)) return 'auth'
  if (UNKNOWN_MODEL.test(report)) return 'unknownModel'
  if (status === 403) return 'auth'
  if (status === undefined) return /invalid_(request|prompt)|not_eligible/.test(report) ? 'rejected' : 'transient'
  return status === 408 || status === 409 || (status >= 500 && status !== 501) ? 'transient' : 'rejected'
}

/** Servers send `{ error: { message } }`, `{ error: "…" }`, `{ message }`, `{ detail }`, or a list of one of these. */
function unwrap(body: unknown): Record<string, unknown> {
  if (Array.isArray(body)) return unwrap(body[0])
  if (!isRecord(body)) return { message: body }
  return isRecord(body.error) ? body.error : body
}

function wordsOf(report: Record<string, unknown>): string {
  const said = report.message ?? report.error ?? report.detail ?? report
  // OpenRouter's message is generic, with the upstream provider's under `metadata`.
  const upstream = isRecord(report.metadata) ? report.metadata.raw : undefined
  const text = [said, upstream ?? ''].map((part) => (typeof part === 'string' ? part : JSON.stringify(part))).join(' ')
  return (/<title>(.*?)<\/title>/is.exec(text)?.[1] ?? text).replace(/\s+/g, ' ').trim()
}

function retryAfterMs(headers: Headers): number | undefined {
  const value = headers.get('retry-after') ?? ''
  return (
    positive(Number(headers.get('retry-after-ms'))) ??
    positive(Number(value) * 1000) ??
    (value.endsWith('GMT') ? positive(Date.parse(value) - Date.now()) : undefined)
  )
}

function fromConnection(error: unknown, endpoint: Endpoint): Failure {
  const { message, code = '' } = rootCause(error)
  const { baseUrl } = endpoint
  const { host } = new URL(baseUrl)
  if (code === 'ECONNREFUSED' && isLoopback(baseUrl)) {
    const server = presetFor(baseUrl)?.name ?? 'The model server'
    return new Failure('unreachable', `${server} is not running at ${host}. Start it, or check the base URL.`)
  }
  const proxy = proxyFor(baseUrl)
  const route = proxy && URL.canParse(proxy) ? `${host} through the proxy ${new URL(proxy).host}` : host
  const cause = redact(message.includes(code) ? message : `${message} (${code})`, endpoint).replace(/\.?\s*$/, '')
  const failed = `The connection to ${route} failed: ${cause}.`
  if (/CERT|UNABLE_TO_VERIFY/.test(code)) {
    const remedy = 'To trust a private certificate authority, name its PEM file in NODE_EXTRA_CA_CERTS.'
    return new Failure('unreachable', `${failed} ${remedy}`)
  }
  return new Failure(isDropped({ code }) ? 'transient' : 'unreachable', failed, { retry: code !== 'EPROTO' })
}

function rootCause(error: unknown): NodeJS.ErrnoException {
  if (!(error instanceof Error)) return new Error(String(error))
  const inner = error instanceof AggregateError ? error.errors[0] : error.cause
  return inner ? rootCause(inner) : error
}

/** A placeholder of a letter or two is no secret, and hiding it would garble the message. */
function redact(text: string, { apiKey = '' }: Endpoint): string {
  const key = apiKey.trim()
  return key.length > 3 ? text.replaceAll(key, '[API key]') : text
}
