/** One call to the model, without tools, outside any chat. */
import { basename, dirname, join } from 'node:path'
import * as vscode from 'vscode'
import { createPolicy } from '../../core/policy'
import { isSecretPath } from '../../core/policy/secrets'
import { redactKeys } from '../../core/redact'
import { oneLine, plural } from '../../core/text'
import { keysIn } from '../../models/endpoint'
import { diskProbe } from '../../node/probe'
import { realPath } from '../../node/real-path'
import { openShell } from '../../wiring'
import type { Configuration } from '../configuration'
import { connect } from '../connect'
import { asPlainText } from '../errors'
import { editorWorkspace, openFolders } from '../workspace'
import type { Request } from './text/requests'

/** Says whether there is a model, after offering to connect one. */
export async function ensureModel(configuration: Configuration): Promise<boolean> {
  await configuration.reload()
  if (configuration.error) throw configuration.error
  return configuration.model !== undefined || connect(configuration)
}

/** Gives the test for files that the model may see unasked. The user chose `folder`, so it counts as a root. */
export function readTest({ config, error }: Configuration, folder: string): (path: string) => Promise<boolean> {
  if (!config) throw error
  const policy = createPolicy({
    workspace: editorWorkspace([...(openFolders() ?? [folder]), folder], openShell(config, {})),
    probe: diskProbe,
    ownFolder: join(config.home, 'sessions'),
    config: () => config,
    lock: () => undefined,
  })
  return async (path) =>
    ![path, realPath(path)].some(isSecretPath) && (await policy({ reads: [path] })).kind === 'allow'
}

/** Asks first about a file that holds secrets, or that a rule keeps from the model. */
export async function maySend(
  configuration: Configuration,
  { fileName, isUntitled }: vscode.TextDocument,
): Promise<boolean> {
  if (isUntitled ? !isSecretPath(fileName) : await readTest(configuration, dirname(fileName))(fileName)) return true
  const detail = 'It may hold secrets, or your permission rules keep it from the model.'
  const question = `Send text from ${basename(fileName)} to the model?`
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Send')) !== undefined
}

/** Gives nothing if the user cancels. */
export async function ask<Result>(
  { model, keys }: Configuration,
  title: string,
  { system, text, read }: Request<Result>,
): Promise<Result | undefined> {
  if (!model) throw new Error('No model is connected.')
  const safe = redactKeys(text, [...keys, ...keysIn(process.env)])
  const options = { location: vscode.ProgressLocation.Notification, title: asPlainText(title), cancellable: true }
  return vscode.window.withProgress(options, async (progress, token) => {
    const stop = new AbortController()
    token.onCancellationRequested(() => stop.abort())
    const report = (message: string): void => progress.report({ message: asPlainText(message) })
    report(`waiting for ${model.name}…`)
    let lines = 1
    try {
      const request = {
        system,
        tools: [],
        messages: [{ role: 'user' as const, text: safe }],
        cacheKey: 'tiller-assist',
      }
      const reply = await model.complete(request, stop.signal, (event) => {
        if (event.type === 'reasoning') report('thinking…')
        if (event.type === 'text') {
          lines += event.delta.split('\n').length - 1
          report(`${plural(lines, 'line')} written…`)
        }
        if (event.type === 'retry') {
          lines = 1
          report(`trying again. ${oneLine(event.reason, 120)}`)
        }
      })
      if (reply.truncated) throw new Error("The reply was cut off at the model's output limit, so it was not used.")
      return read(reply.text)
    } catch (error) {
      if (stop.signal.aborted) return undefined
      throw error
    }
  })
}
