/** The models that other extensions offer through `vscode.lm`, such as GitHub Copilot's. */
import * as vscode from 'vscode'
import { type Model, ModelError, type ModelEvent, type ModelRequest, type Reply } from '../../core/model'
import { messageOf } from '../../core/text'
import type { ListedModel } from '../../models/discovery'
import { classify } from '../../models/errors'
import type { ModelsHost } from '../../wiring/models'
import { toChatMessages } from './messages'

const JUSTIFICATION = 'Tiller sends it your chat, with the files and command output that the chat holds.'

const idOf = ({ vendor, id }: vscode.LanguageModelChat): string => `${vendor}/${id}`

export const editorModels: NonNullable<ModelsHost['editor']> = {
  async list(): Promise<ListedModel[]> {
    const chats = await vscode.lm.selectChatModels()
    return chats.map((chat) => ({ id: idOf(chat), contextWindow: chat.maxInputTokens }))
  },
  model: editorModel,
}

function editorModel(name: string, contextWindow?: number): Model {
  /** Asked each time, since models come and go with extensions and their sign-ins. */
  async function find(): Promise<vscode.LanguageModelChat> {
    const chats = await vscode.lm.selectChatModels({ vendor: name.split('/')[0] })
    const chat = chats.find((each) => idOf(each) === name)
    if (chat) return chat
    throw new ModelError('unknownModel', `VS Code has no model "${name}". Is its extension enabled and signed in?`)
  }

  return {
    name,
    contextWindow: async () => contextWindow ?? (await find().catch(() => undefined))?.maxInputTokens,

    async complete(request, signal, onEvent): Promise<Reply> {
      signal.throwIfAborted()
      const source = new vscode.CancellationTokenSource()
      let cancel = (): void => undefined
      // Neither the consent dialog nor every provider heeds the token.
      const stopped = new Promise<never>((_resolve, reject) => {
        cancel = () => {
          reject(signal.reason)
          source.cancel()
        }
      })
      signal.addEventListener('abort', cancel)
      try {
        return await Promise.race([stopped, find().then((chat) => ask(chat, request, source.token, onEvent))])
      } catch (error) {
        signal.throwIfAborted()
        throw explain(error, name)
      } finally {
        signal.removeEventListener('abort', cancel)
        source.dispose()
      }
    },
  }
}

async function ask(
  chat: vscode.LanguageModelChat,
  request: ModelRequest,
  token: vscode.CancellationToken,
  onEvent: (event: ModelEvent) => void,
): Promise<Reply> {
  const tools = request.tools.map(({ parameters, ...tool }) => ({ ...tool, inputSchema: parameters }))
  const { stream } = await chat.sendRequest(toChatMessages(request), { justification: JUSTIFICATION, tools }, token)
  const reply: Reply = { text: '', calls: [], truncated: false }
  for await (const part of stream) {
    if (token.isCancellationRequested) break
    if (part instanceof vscode.LanguageModelTextPart) {
      reply.text += part.value
      onEvent({ type: 'text', delta: part.value })
    } else if (part instanceof vscode.LanguageModelToolCallPart) {
      const call = { id: part.callId, name: part.name, arguments: JSON.stringify(part.input ?? {}) }
      onEvent({ type: 'call', index: reply.calls.length, name: call.name, delta: call.arguments })
      reply.calls.push(call)
    }
  }
  return reply
}

function explain(error: unknown, name: string): ModelError {
  if (error instanceof ModelError) return error
  const words = messageOf(error)
  switch (error instanceof vscode.LanguageModelError && error.code) {
    case 'NoPermissions':
      return new ModelError(
        'rejected',
        `VS Code has not let Tiller use ${name}. Allow it when VS Code asks, or under Accounts > Manage Language Model Access. ${words}`,
      )
    case 'Blocked':
      return new ModelError('quota', `${name} is blocked, perhaps for its quota: ${words}`)
    case 'NotFound':
      return new ModelError('unknownModel', `${name} is no longer offered: ${words}`)
    default:
      return new ModelError(classify(words), `${name} failed: ${words}`)
  }
}
