import type { AgentContext, ClientCapabilities, SessionUpdate } from '@agentclientprotocol/sdk'

export interface Client {
  client: AgentContext
  capabilities: ClientCapabilities
}

/** The client, as one session sees it. */
export interface Peer extends Client {
  sessionId: string
}

/** Sends a session's updates in order, although some take time to put together. */
export class Outbox {
  private sending: Promise<void> = Promise.resolve()

  constructor(private readonly peer: Peer) {}

  send(update: SessionUpdate | (() => Promise<SessionUpdate>)): void {
    const { client, sessionId } = this.peer
    this.sending = this.sending
      .then(async () => (typeof update === 'function' ? update() : update))
      .then((ready) => client.notify('session/update', { sessionId, update: ready }))
      // The client has gone, and the session is about to be closed.
      .catch(() => undefined)
  }

  /** A paragraph of Tiller's own, in Markdown. */
  say(text: string): void {
    this.send({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: `\n\n${text}\n\n` } })
  }

  flushed(): Promise<void> {
    return this.sending
  }
}
