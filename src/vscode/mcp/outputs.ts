import * as vscode from 'vscode'
import type { Hub, Server } from '../../features/mcp'

/** An output channel for each server's stderr, made when it is first shown. */
export class Outputs implements vscode.Disposable {
  private readonly channels = new Map<string, vscode.OutputChannel>()

  constructor(hub: Hub) {
    hub.on('log', ({ name }, line) => this.channels.get(name)?.appendLine(line))
  }

  show({ name, output }: Server): void {
    let channel = this.channels.get(name)
    if (!channel) {
      channel = vscode.window.createOutputChannel(`Tiller MCP: ${name}`)
      channel.append(output)
      this.channels.set(name, channel)
    }
    channel.show(true)
  }

  dispose(): void {
    for (const channel of this.channels.values()) channel.dispose()
  }
}
