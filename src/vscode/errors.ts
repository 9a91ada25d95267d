import * as vscode from 'vscode'
import { messageOf } from '../core/text'

/** Notifications turn Markdown links into buttons that can run commands, so outside text is kept from forming one. */
export const asPlainText = (text: string): string => text.replaceAll('](', ']\u200b(')

/** In a quick pick, text such as "$(pwd)" would be drawn as an icon. */
export const withoutIcons = (text: string): string => text.replace(/\$\([\w-]+(?:~\w+)?\)/g, '\\$&')

function showError(error: unknown): void {
  void vscode.window.showErrorMessage(asPlainText(messageOf(error)))
}

/** For a listener, whose error VS Code would only log. */
export function reportingErrors<Args extends unknown[]>(
  action: (...args: Args) => unknown,
): (...args: Args) => Promise<void> {
  return async (...args) => {
    try {
      await action(...args)
    } catch (error) {
      showError(error)
    }
  }
}
