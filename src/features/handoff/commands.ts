/** What a command is for. */
import { basename } from 'node:path'
import type { Command, Part } from '../../core/shell/parts'
import { purposeOf } from '../../tools/output/purpose'
import { isCode } from './suite'

export interface Run {
  text: string
  readOnly: boolean
  waits: boolean
  /** `static` looks at the code without running it, as a linter or a compiler does. */
  check?: 'tests' | 'static'
  /** Something follows the check, so the exit code may not be its own. */
  masked: boolean
  /** Equal for two runs of one check, whatever edit or filter came with each. */
  key: string
  /** Something that may write to the project runs before the check, or after it. */
  writesBefore: boolean
  writesAfter: boolean
  /** The names of the files that it writes outright, and of those that only take a check's output. */
  edits: string[]
  logs: string[]
}

const WAITS = /^(?:sleep|wait|watch|start-sleep|wait-for\S*|wait-on|timeout \/t)\b|\s(?:wait|watch)\b/i
const LAUNCHER = `(?:(?:npx|bunx|python3? -m|(?:npm|pnpm|yarn|bun|uv|poetry)(?: run| exec)?|cargo|go|make|dotnet|gradlew?|mvn) )?`
const STATIC = new RegExp(
  String.raw`^${LAUNCHER}(?:\w*lint|clippy|vet|tsc|type-?check|mypy|pyright|ruff|biome|build|compile)\b|^cargo check\b`,
)
const TEST_FILE = [
  String.raw`(?:(?:run|all|unit)[-_]?)*(?:test|spec)s?(?:[-_](?:all|unit|runner))?(?:\.\w+)?`,
  String.raw`\S+[._-](?:test|spec)\.\w+|test_\w+\.(?:py|rb)`,
  String.raw`(?:tests?|specs?|__tests__)/(?!setup|seed|helper|fixture|util)[\w.-]+`,
].join('|')
/** A test file or a script for tests, run by itself or by an interpreter; or a runner that its name does not give away. */
const RUNS_TESTS = new RegExp(
  String.raw`^(?:(?:node|tsx|ts-node|deno run|bun|python[\d.]*|ruby|php|(?:ba|z)?sh)(?: -\S+)* )?(?:\S*/)?(?:${TEST_FILE})(?: |$)|^(?:npx )?(?:tox|nox|phpunit|ava|tape?|prove|cypress)\b|^npm t\b`,
  'i',
)
/** A runner that is started through its file. */
const STARTS_RUNNER = /^node (?:-\S+ )*\S*\b(?:tape|jest|vitest|_?mocha|ava)(?:\.[cm]?js)?(?:\s|$)/
const RUNS_THROUGH = /\s(?:test|\w*pytest|rspec|jest|vitest)(?:\s|$)/
const WRAPS =
  /^(?:npx|pnpm|yarn|uv|poetry|bundle|docker(?: .*)? (?:run|exec)|mix|swift|flutter|dart|bazel|rake|just|mvnw?|python3? (?:-\S+|\S*(?:manage|setup)\.py)) /
const RUNS_NOTHING =
  /\s(?:--(?:help|version|list[\w-]*|collect-only|co|dry-run|no-run|show-?config|init)|-h|-list)(?:[\s=]|$)|\b(?:vitest|jest|nextest) list\b/i
/** These leave the project's files as they are. */
const WRITES_NO_WORK = /^(?:cd|tee|env|time|timeout|nice|export|set|sleep|exit|git (?:add|commit|push))\b/
/** These succeed whatever came before. */
const SAYS_NOTHING = /^(?:tail|head|cat|tee|echo|true|exit|:)(?: |$)/

/** `scripts` are the commands that run the project's own tests. */
export function describeRun(command: Command, scripts: string[]): Run {
  const { text, readOnly, parts } = command
  const checks = parts.map((part) => checkOf(part, command, scripts))
  const check = checks.includes('tests') ? 'tests' : checks.find(Boolean)
  const isFollowed = parts
    .slice(Math.max(checks.findIndex(Boolean), 0) + 1)
    .some((part) => part.aliases && (check || SAYS_NOTHING.test(plainest(part))))
  const at = checks.lastIndexOf(check)
  const writesBefore = parts.slice(0, at).some((part, index) => !checks[index] && mayWrite(part))
  const own = parts.filter((part, index) => checks[index] || part.text.startsWith('cd '))
  const others = parts.filter((part, index) => !checks[index] && !WRITES_NO_WORK.test(plainest(part)))
  const isAlone = others.every(({ aliases }) => !aliases)
  return {
    ...{ text, readOnly, check, writesBefore },
    waits: !check && parts.some((part) => WAITS.test(plainest(part))),
    masked:
      (isFollowed && /[|;\n]/.test(text)) ||
      /(?<![&>|])&(?![&>\d])/.test(text) ||
      (!!check && /\|\||^\s*!|\$\(/.test(text)),
    key: check ? own.map((part) => part.text).join('\n') : text,
    // A linter that changes files by itself may have done so last.
    writesAfter: parts.slice(at + 1).some(mayWrite) || (check === 'static' && !writesBefore),
    edits: named(others, 'write'),
    logs: isAlone ? named(parts, 'redirect') : [],
  }
}

const named = (parts: Part[], how: 'write' | 'redirect'): string[] =>
  parts.flatMap(({ files }) => files.flatMap(({ mode, path }) => (mode === how ? basename(path) : [])))

const mayWrite = (part: Part): boolean =>
  [...named([part], 'write'), ...named([part], 'redirect')].some(isCode) ||
  (part.aliases !== undefined && part.kind !== 'reads' && !WRITES_NO_WORK.test(plainest(part)))

const plainest = ({ aliases, text }: Part): string => aliases?.at(-1) ?? text

function checkOf(part: Part, command: Command, scripts: string[]): Run['check'] {
  const words = plainest(part)
  if (part.kind === 'reads' || RUNS_NOTHING.test(words)) return undefined
  const isScript = (script: string): boolean => `${part.text} `.replace(' ./', ' ').startsWith(`${script} `)
  if (STATIC.test(words)) return 'static'
  if (scripts.some(isScript) || RUNS_TESTS.test(words) || STARTS_RUNNER.test(words)) return 'tests'
  if (WRAPS.test(words) && RUNS_THROUGH.test(words) && !/ (?:add|install|remove) /.test(words)) return 'tests'
  return purposeOf({ ...command, readOnly: false, parts: [part] }) === 'check' ? 'tests' : undefined
}
