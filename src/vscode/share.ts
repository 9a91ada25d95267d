import type { ChatView } from './chat-view'
import type { Configuration } from './configuration'

export type ShareActions = Record<'exportChat' | 'share' | 'unshare', () => Promise<void>>

export function shareActions(_configuration: Configuration, _view: ChatView): ShareActions {
  return { exportChat: async () => undefined, share: async () => undefined, unshare: async () => undefined }
}
