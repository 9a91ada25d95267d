/** What a command is for, and what came of it. */
import type { Command, Part } from '../../../core/shell/parts'
import type { ResultEntry } from '../../../protocol/entries'
import { purposeOf } from '../../../tools/output/purpose'

export interface Run {
  text: string
  readOnly: boolean
  waits: boolean
  /** `static` looks at the code without running it, as a linter or a compiler does. */
  check?: 'tests' | 'static'
  /** Something follows the check, so the exit code may not be its own. */
  masked: boolean
}

export type Verdict = 'passed' | 'failing' | 'unverified'

const WAITS = /^(?:sleep|wait|watch|start-sleep|wait-for\S*|wait-on|timeout \/t)\b|\s(?:wait|watch)\b/i
const LAUNCHER = `(?:(?:npx|bunx|python3? -m|(?:npm|pnpm|yarn|bun|uv|poetry)(?: run| exec)?|cargo|go|make|dotnet|gradlew?|mvn) )?`
const STATIC = new RegExp(
  String.raw`^${LAUNCHER}(?:\w*lint|clippy|vet|tsc|type-?check|mypy|pyright|ruff|biome|build|compile)\b|^cargo check\b`,
)
/** A test file or a script for tests, run by itself or by an interpreter; or a runner that its name does not give away. */
const RUNS_TESTS =
  /^(?:(?:node|tsx|ts-node|deno run|bun|python[\d.]*|ruby|php|(?:ba|z)?sh)(?: -\S+)* )?\S*(?<![a-z])(?:tests?|specs?)(?![a-z])\S*(?: |$)|^(?:npx )?(?:tox|nox|phpunit|ava|tape?|prove|cypress)\b|^npm t\b/i
/** A runner that is started through its file. */
const STARTS_RUNNER = /^node (?:-\S+ )*\S*\b(?:tape|jest|vitest|_?mocha|ava)(?:\.[cm]?js)?(?:\s|$)/
const RUNS_THROUGH = /\s(?:test|\w*pytest|rspec|jest|vitest)(?:\s|$)/

const FAILED =
  /(?<![\w.])[1-9]\d* (?:\w+ )?(?:failed|failing|failures?|errors?)\b|^\W*(?:FAIL|not ok|fail [1-9])|\berror(?::|\[| TS)/m
const PASSED = /\b[1-9]\d* (?:\w+ )?(?:passed|passing)\b|^\W*(?:ok|OK|PASS|pass [1-9])/m

/** `scripts` are the commands that the project's own test script runs. */
export function describeRun(command: Command, scripts: string[]): Run {
  const { text, readOnly, parts } = command
  const checks = parts.map((part) => checkOf(part, command, scripts))
  const check = checks.includes('tests') ? 'tests' : checks.find(Boolean)
  const afterCheck = parts.slice(checks.findIndex(Boolean) + 1).some((part) => part.aliases)
  const joins = text.replace(/'[^']*'|"[^"]*"/g, '').trim()
  return {
    text,
    readOnly,
    check,
    waits: !check && parts.some((part) => WAITS.test(plainest(part))),
    masked: check !== undefined && afterCheck && /[|;\n]/.test(joins),
  }
}

const plainest = ({ aliases, text }: Part): string => aliases?.at(-1) ?? text

function checkOf(part: Part, command: Command, scripts: string[]): Run['check'] {
  if (part.kind === 'reads') return undefined
  const words = plainest(part)
  const isScript = (script: string): boolean => `${part.text} `.replace(' ./', ' ').startsWith(`${script} `)
  if (STATIC.test(words)) return 'static'
  if (scripts.some(isScript) || RUNS_TESTS.test(words) || STARTS_RUNNER.test(words)) return 'tests'
  const isWrapped = /^(?:npx|pnpm|yarn|uv|poetry|bundle|docker|mix|swift|flutter|dart|bazel|rake|just|mvnw?|python3?) /
  if (isWrapped.test(words) && RUNS_THROUGH.test(words) && !/ (?:add|install|remove) /.test(words)) return 'tests'
  return purposeOf({ ...command, readOnly: false, parts: [part] }) === 'check' ? 'tests' : undefined
}

export const outputOf = ({ view, text }: ResultEntry): string => (view?.type === 'terminal' ? view.output : text)

/** Where the exit code is another program's, only the output can tell, and it may not. */
export function verdictOf({ masked }: Run, result: ResultEntry): Verdict {
  const output = outputOf(result)
  const succeeded = hasSucceeded(result)
  if (succeeded === undefined) return 'unverified'
  if (!masked) return succeeded ? 'passed' : 'failing'
  return FAILED.test(output) ? 'failing' : succeeded && PASSED.test(output) ? 'passed' : 'unverified'
}

/** Gives nothing while it runs. Only a command that ended within its own call has a memo; a job says so in words. */
function hasSucceeded({ memo, outcome, text }: ResultEntry): boolean | undefined {
  if (memo) return outcome === 'ok'
  const [, code] = /\[Exit code (\d+)\.\]$/.exec(text) ?? []
  return code === undefined ? undefined : code === '0'
}
