/** The messages between the extension host and a chat's webview, in the sidebar or in an editor tab. */
import type { Chat } from './chat'
import type { Attachment, Fix, PermissionLevel, Prompt } from './entries'
import type { Command, SessionEvent } from './events'
import type { CommandInfo, Offer } from './offer'
import type { Location } from './steps'

export const EMPTY_OFFER: Offer = { modes: [], commands: [], skills: [], workflows: [], harnesses: [], skipped: [] }

/** Finds a chat again after a reload. */
export interface ChatAddress {
  id: string
  /** The chat is this child of the orchestrator `id`. */
  child?: string
}

export type ChildAction = 'openChild' | 'diffChild' | 'mergeChild' | 'cancelChild' | 'resumeChild' | 'discardChild'

export interface LocalServer {
  name: string
  baseUrl: string
}

/** A file in which the agent's changes have been neither kept nor undone. */
export interface ChangedFile {
  location: Location
  kind: 'added' | 'modified' | 'deleted'
  added: number
  removed: number
}

/** What the sidebar shows besides the chat. */
export interface SidebarState {
  /** Absent until a model is set up, and the sidebar then shows the first-run screen. */
  model?: string
  /** The chat is the scripted demo, which must be labelled as such. */
  demo: boolean
  /** Found running on this machine, and offered on the first-run screen. */
  localServers: LocalServer[]
  /** The host's own. The engine's come with the offer. */
  commands: CommandInfo[]
  /** In Restricted Mode nothing is edited or run, whatever the level. */
  permissionLevel: PermissionLevel | 'restricted'
  /** The active editor's selection, such as "cart.ts:3-9". It goes with the next message unless dismissed. */
  selection?: string
  /** Why chatting is not possible just now: no folder is open, or the configuration has an error. */
  blocked?: { message: string; button: string; action: SidebarAction }
}

export interface Mention {
  /** Replaces what was typed, such as `@src/cart.ts`. */
  insert: string
  label: string
  detail: string
  kind: 'file' | 'folder' | 'problems' | 'changes'
}

export type SidebarAction =
  | Exclude<Fix, 'retry'>
  | ('history' | 'demo' | 'switchModel' | 'openFolder' | 'openConfig' | 'manageTrust' | 'openMemory')
  | ('diff' | 'keepAll' | 'undoAll' | 'undoTurn' | 'redo')

export type ToWebview =
  /** Sent when the webview loads and when another chat opens. After it, only events follow. */
  | { type: 'chat'; chat: Chat; address?: ChatAddress }
  | { type: 'events'; events: SessionEvent[] }
  | { type: 'state'; state: SidebarState }
  | { type: 'offer'; offer: Offer }
  | { type: 'changes'; files: ChangedFile[] }
  | { type: 'mentions'; query: string; mentions: Mention[] }
  /** Adds to the composer and focuses it, as the user asked. */
  | { type: 'compose'; text?: string; attachments?: Attachment[] }
  /** A message that was not sent goes back into the composer. The focus stays where it is. */
  | { type: 'returned'; prompt: Prompt }

export type FromWebview =
  | { type: 'ready' }
  /** VS Code does not tell the host when a view in the sidebar gets the focus. */
  | { type: 'focused' }
  | { type: 'send'; text: string; attachments: Attachment[]; withSelection: boolean; steer: boolean }
  | { type: 'command'; command: Command }
  | { type: 'action'; action: SidebarAction }
  | { type: 'fileAction'; action: 'diffFile' | 'keepFile' | 'undoFile'; path: string }
  | { type: 'messageAction'; action: 'rewind' | 'editMessage'; id: string }
  | { type: 'childAction'; action: ChildAction; id: string }
  | { type: 'codeAction'; action: 'applyCode' | 'insertCode'; code: string; language: string }
  | { type: 'setPermissionLevel'; level: PermissionLevel }
  | { type: 'useLocalServer'; server: LocalServer }
  /** Answered only if the offer has changed. */
  | { type: 'refreshOffer' }
  | { type: 'findMentions'; query: string }
  /** A relative path is looked up in the workspace. */
  | { type: 'open'; location: Pick<Location, 'path' | 'line'> }
  | { type: 'openUrl'; url: string }
  | { type: 'copy'; text: string }
