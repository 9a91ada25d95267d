import type * as vscode from 'vscode'

/** Resolves at the first event that passes the test, or when the time is up. */
export function nextEvent<T>(event: vscode.Event<T>, passes: (value: T) => boolean, ms: number): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer)
      listener.dispose()
      resolve()
    }
    const timer = setTimeout(finish, ms)
    const listener = event((value) => passes(value) && finish())
  })
}
