/** Where a code block from the chat belongs, when that is certain without asking a model. */
import { indentOf, squeeze } from '../../../tools/editing/reindent'
import { elisionTest } from './elisions'
import { findLines, indentLike, indexesWhere, isBlank, type LineRange, replaceLines, withoutBlankEnds } from './lines'

/** A comment or decorator, which belongs to the definition below it. */
const PREAMBLE = /^\s*(\/\/|\/\*|\*|#(?!\w)|@)/
/** Part of a definition, although it is not indented: a closing bracket, or a brace on a line of its own. */
const CLOSER = /^\s*([)\]}{]|end\b|where\b)/
const DEFINITION =
  /^\s*(?:(?:export|default|async|pub|public|private|protected|static|abstract|final)\s+)*(?:function\*?|class|interface|enum|struct|trait|type|def|fn|func|fun|const)\s+([\w$]+)/

/** The file with the block in its place. */
export function placeBlock(file: string[], block: string[], selection?: LineRange): string[] | undefined {
  if (block.some(elisionTest(file))) return undefined
  if (file.every(isBlank)) return [...block, '']
  const found = selection ? withoutBlankEnds(file, selection) : (definitionOf(file, block) ?? stretchOf(file, block))
  if (!found) return findLines(file, block).length > 0 ? file : undefined
  return replaceLines(file, found, indentLike(block, file.slice(found.start, found.end)))
}

/** The block is one whole definition, and the file has just one of that name at that depth. */
function definitionOf(file: string[], block: string[]): LineRange | undefined {
  const first = block.findIndex((line) => !PREAMBLE.test(line))
  const heading = block[first]
  if (heading === undefined || endOf(block, first) !== block.length || !isBalanced(block)) return undefined
  const name = DEFINITION.exec(heading)?.[1]
  if (!name && block.length === first + 1) return undefined
  const isSame = (line: string): boolean =>
    name ? DEFINITION.exec(line)?.[1] === name : squeeze(line) === squeeze(heading)
  const [at, another] = indexesWhere(file, isSame)
  if (at === undefined || another !== undefined) return undefined

  const end = endOf(file, at)
  const old = file.slice(at, end)
  // A class with one method in it is usually an excerpt, and the others are not meant to go.
  const defined = new Set(block.map(memberName))
  if (!isBalanced(old) || old.some((line) => memberName(line) && !defined.has(memberName(line)))) return undefined
  if (end - at > 2 * block.length + 5) return undefined
  const start = first > 0 ? file.slice(0, at).findLastIndex((line) => !PREAMBLE.test(line)) + 1 : at
  const kept = new Set(block.map(squeeze))
  const goes = (line: string): boolean => !kept.has(squeeze(line))
  // A shorter body that shares nothing with the old one may be meant as an addition to it.
  if (old.length > block.length && old.slice(1, -1).every(goes)) return undefined
  return file.slice(start, at).some((line) => goes(line) && MORE_THAN_PROSE.test(line)) ? undefined : { start, end }
}

/** A decorator, a directive or a licence, which a block that leaves it out does not mean to remove. */
const MORE_THAN_PROSE = /^\s*(@|#!|#?\[)|@ts-|eslint|biome-|noqa|pragma|coding[:=]|licen[sc]e|copyright/i

/** The name of the function or method that the line opens. */
const memberName = (line: string): string | undefined =>
  /^\s*(?:\w+\s+)*(?!(?:if|elif|for|while|switch|catch|with|except)\b)([\w$]+)\(.*[{:]\s*$/.exec(line)?.[1]

/** Where the construct that starts on a line ends, going by indentation. */
function endOf(lines: string[], start: number): number {
  const depth = indentOf(lines[start] ?? '').length
  const isOutside = (line: string): boolean =>
    !isBlank(line) && indentOf(line).length < depth + (CLOSER.test(line) ? 0 : 1)
  const next = lines.findIndex((line, index) => index > start && isOutside(line))
  return withoutBlankEnds(lines, { start, end: next < 0 ? lines.length : next }).end
}

function isBalanced(lines: string[]): boolean {
  const text = lines.join('')
  return text.replace(/[^([{]/g, '').length === text.replace(/[^)\]}]/g, '').length
}

/** The block starts and ends with lines that the file has once, and keeps most of what lies between them. */
function stretchOf(file: string[], block: string[]): LineRange | undefined {
  const [[start, otherStart], [last, otherLast]] = [
    findLines(file, block.slice(0, 1)),
    findLines(file, block.slice(-1)),
  ]
  if (start === undefined || last === undefined || last <= start || (otherStart ?? otherLast) !== undefined)
    return undefined
  const offered = new Set(block.map(squeeze))
  const old = file.slice(start, last + 1)
  const kept = old.filter((line) => offered.has(squeeze(line)))
  return kept.length * 2 > old.length && old.length <= block.length ? { start, end: last + 1 } : undefined
}
