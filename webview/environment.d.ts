declare module '*.css'

/** VS Code defines this in every webview, and it can be called only once. */
declare function acquireVsCodeApi<State>(): {
  postMessage(message: unknown): void
  getState(): State | undefined
  setState(state: State): void
}
