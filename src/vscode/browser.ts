import * as vscode from 'vscode'
import type { Browser } from '../node/redirect'
import { asPlainText } from './errors'

/** Runs a sign-in behind a notification that can cancel it. Says whether it finished. */
export async function throughBrowser(
  name: string,
  signIn: (browser: Browser, report: (message: string) => void) => Promise<unknown>,
): Promise<boolean> {
  const title = asPlainText(`Signing in to ${name}`)
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true }
  return vscode.window.withProgress(options, async (progress, token) => {
    const cancelled = new AbortController()
    token.onCancellationRequested(() => cancelled.abort())
    const browser: Browser = {
      signal: cancelled.signal,
      forward: async (url) => (await vscode.env.asExternalUri(vscode.Uri.parse(url))).toString(true),
      // A Uri would decode and encode the query again, which changes a `redirect_uri`. VS Code opens a string as it is.
      open: async (url) => (await Reflect.apply(vscode.env.openExternal, vscode.env, [url.href])) || cancelled.abort(),
      offerPaste: vscode.env.remoteName ? (take, until) => offerPaste(title, take, until) : undefined,
    }
    try {
      await signIn(browser, (message) => progress.report({ message: asPlainText(message) }))
      return true
    } catch (error) {
      if (cancelled.signal.aborted) return false
      throw error
    }
  })
}

function offerPaste(title: string, take: (address: string) => string | undefined, until: AbortSignal): void {
  const box = vscode.window.createInputBox()
  box.title = title
  box.prompt = 'If the browser ends on a page that does not load, paste its address here.'
  box.ignoreFocusOut = true
  box.onDidAccept(() => {
    box.validationMessage = take(box.value)
  })
  until.addEventListener('abort', () => box.dispose())
  box.show()
}
