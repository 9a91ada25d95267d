import * as vscode from 'vscode'
import type { Editor, Match } from '../../core/workspace'
import { upToDate } from './diagnostics'

const MAX_RESULTS = 200

type Target = vscode.Location | vscode.LocationLink

export const lookUp: Editor['lookUp'] = async (kind, path, line, column) => {
  const { uri, languageId } = await upToDate(vscode.Uri.file(path))
  // Until its project has loaded, TypeScript answers from the one file and stops at the import. This waits for that.
  if (/^(java|type)script/.test(languageId)) {
    const loaded = vscode.commands.executeCommand('typescript.tsserverRequest', 'semanticDiagnosticsSync', {
      file: uri,
    })
    await loaded.then(undefined, () => undefined)
  }
  const command = kind === 'definition' ? 'vscode.executeDefinitionProvider' : 'vscode.executeReferenceProvider'
  const targets = await vscode.commands.executeCommand<Target[]>(
    command,
    uri,
    new vscode.Position(line - 1, column - 1),
  )
  const matches: Match[] = []
  for (const target of targets.slice(0, MAX_RESULTS)) {
    const [file, range] =
      'uri' in target
        ? [target.uri, target.range]
        : [target.targetUri, target.targetSelectionRange ?? target.targetRange]
    if (file.scheme !== 'file') continue
    const document = await vscode.workspace.openTextDocument(file)
    matches.push({ path: file.fsPath, line: range.start.line + 1, text: document.lineAt(range.start.line).text.trim() })
  }
  return matches
}

export const symbols: Editor['symbols'] = async (scope) => {
  if ('query' in scope) {
    const found = await vscode.commands.executeCommand<vscode.SymbolInformation[]>(
      'vscode.executeWorkspaceSymbolProvider',
      scope.query,
    )
    return found.map((symbol) => describe(symbol.location.uri.fsPath, symbol.location.range, symbol, ''))
  }
  const { uri } = await upToDate(vscode.Uri.file(scope.path))
  const top = await vscode.commands.executeCommand<vscode.DocumentSymbol[] | undefined>(
    'vscode.executeDocumentSymbolProvider',
    uri,
  )
  const outline = (level: vscode.DocumentSymbol[], indent: string): Match[] =>
    level.flatMap((symbol) => [
      describe(scope.path, symbol.selectionRange, symbol, indent),
      ...(hasMembers(symbol) ? outline(symbol.children, `${indent} `) : []),
    ])
  return outline(top ?? [], '').sort((a, b) => a.line - b.line)
}

/** The children of a function are its local variables, which are noise in an outline. */
function hasMembers({ kind }: vscode.DocumentSymbol): boolean {
  return ![vscode.SymbolKind.Function, vscode.SymbolKind.Method, vscode.SymbolKind.Constructor].includes(kind)
}

function describe(
  path: string,
  range: vscode.Range,
  symbol: { kind: vscode.SymbolKind; name: string },
  indent: string,
): Match {
  return {
    path,
    line: range.start.line + 1,
    text: `${indent}${vscode.SymbolKind[symbol.kind].toLowerCase()} ${symbol.name}`,
  }
}
