import pLimit from 'p-limit'
import * as vscode from 'vscode'
import { decode } from '../../core/encoding'
import type { Diagnostic } from '../../core/workspace'
import { toLf } from '../../tools/editing/line-ends'
import { nextEvent } from './events'

/** A clean file that stays clean fires no event, so silence has to be taken for an answer. */
const QUIET_MS = 2500
const RELOAD_MS = 1500
const UNCHECKED_LANGUAGES = ['plaintext', 'markdown', 'log', 'ignore', 'csv']

/** Opening a document is work for the window, which also closes the oldest if an extension opens too many. */
const inTurn = pLimit(4)

interface TsResponse {
  body?: { start: { line: number }; text: string; category: string }[]
}

export function diagnostics(): Diagnostic[] {
  return vscode.languages.getDiagnostics().flatMap(([uri, found]) => (uri.scheme === 'file' ? convert(uri, found) : []))
}

export function isChecked(path: string): boolean {
  return hasTab(path) && vscode.workspace.textDocuments.some(({ uri }) => uri.fsPath === path)
}

export async function check(path: string): Promise<Diagnostic[]> {
  try {
    const uri = vscode.Uri.file(path)
    const known = await inTurn(async () => {
      const document = await upToDate(uri)
      return UNCHECKED_LANGUAGES.includes(document.languageId) ? [] : askTypeScript(document)
    })
    return known ?? (await showToLanguageServer(uri))
  } catch {
    // The file is gone, or too large for the editor, and so has no diagnostics.
    return []
  }
}

/** A document that was already open follows the disk only after a moment. */
export async function upToDate(uri: vscode.Uri): Promise<vscode.TextDocument> {
  const document = await vscode.workspace.openTextDocument(uri)
  const onDisk = toLf((await decode(await vscode.workspace.fs.readFile(uri)))?.text ?? '')
  const isCurrent = (): boolean => document.isDirty || toLf(document.getText()) === onDisk
  if (!isCurrent()) await nextEvent(vscode.workspace.onDidChangeTextDocument, isCurrent, RELOAD_MS)
  return document
}

/** TypeScript's server can be asked outright, which needs no tab and no timeout. */
async function askTypeScript({ uri, languageId }: vscode.TextDocument): Promise<Diagnostic[] | undefined> {
  if (!/^(java|type)script/.test(languageId)) return undefined
  const ask = (request: string): Thenable<TsResponse | undefined> =>
    vscode.commands.executeCommand('typescript.tsserverRequest', request, { file: uri })
  const responses = await Promise.all([ask('syntacticDiagnosticsSync'), ask('semanticDiagnosticsSync')]).catch(() => [])
  if (!responses[0]?.body) return undefined
  const errors = responses.flatMap((response) => response?.body ?? []).filter(({ category }) => category === 'error')
  const fromLinters = vscode.languages.getDiagnostics(uri).filter(({ source }) => source !== 'ts')
  return [
    ...errors.map(({ start, text }): Diagnostic => ({ path: uri.fsPath, line: start.line, text, severity: 'error' })),
    ...convert(uri, fromLinters),
  ]
}

async function showToLanguageServer(uri: vscode.Uri): Promise<Diagnostic[]> {
  const changed = ({ uris }: vscode.DiagnosticChangeEvent): boolean => uris.some(({ fsPath }) => fsPath === uri.fsPath)
  const answered = nextEvent(vscode.languages.onDidChangeDiagnostics, changed, QUIET_MS)
  if (!hasTab(uri.fsPath)) {
    await vscode.commands.executeCommand('vscode.open', uri, { background: true, preview: false, preserveFocus: true })
  }
  await answered
  return convert(uri, vscode.languages.getDiagnostics(uri))
}

function hasTab(path: string): boolean {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs)
  return tabs.some(({ input }) => input instanceof vscode.TabInputText && input.uri.fsPath === path)
}

function convert({ fsPath: path }: vscode.Uri, found: readonly vscode.Diagnostic[]): Diagnostic[] {
  return found
    .filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning)
    .map(({ range, message, severity }) => ({
      path,
      line: range.start.line + 1,
      text: message,
      severity: severity === vscode.DiagnosticSeverity.Error ? 'error' : 'warning',
    }))
}
