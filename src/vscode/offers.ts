import * as vscode from 'vscode'
import type { Offer } from '../protocol/offer'
import { EMPTY_OFFER } from '../protocol/sidebar'
import type { ChatView } from './chat-view'
import type { Chats } from './chats'
import type { Configuration } from './configuration'
import { openFolders } from './workspace'

/** The modes, commands and skills that are on disk now. There are none where there can be no chat. */
export async function currentOffer(configuration: Configuration, view: ChatView): Promise<Offer> {
  // Making a chat is a switch of chats, which must not start in the middle of the switch that led here.
  await Promise.resolve()
  const canChat = view.chat !== undefined || (configuration.config !== undefined && openFolders() !== undefined)
  return canChat ? view.active().session.offer() : EMPTY_OFFER
}

/** Listens for whatever may have changed the offer. A mode counts, since its rules can deny a skill. */
export function onOfferStale(
  configuration: Configuration,
  chats: Chats,
  view: ChatView,
  listener: () => void,
): vscode.Disposable {
  chats.hub.on('change', listener)
  return vscode.Disposable.from(
    { dispose: () => chats.hub.off('change', listener) },
    configuration.onDidChange(listener),
    view.onDidSwitch(listener),
    chats.onEvents(
      ({ chat, events }) =>
        chat === view.chat && events.some(({ type }) => type === 'mode' || type === 'turn_end') && listener(),
    ),
    vscode.workspace.onDidSaveTextDocument(({ fileName }) => /\.md$/i.test(fileName) && listener()),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && listener()),
  )
}
