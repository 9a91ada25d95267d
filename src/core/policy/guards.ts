/** Places that need the user's word, whatever a broad rule says. */
import { isSecretPath, plainSpelling } from './secrets'

export interface Guard {
  /** Takes a path from the open folder that holds it, or else an absolute one. */
  covers(path: string): boolean
  /** Finishes a sentence that starts with the path. */
  because: string
  /** It holds at the level "Allow all" too. */
  firm: boolean
  /** "Always allow" may be offered. */
  grantable: boolean
}

function named(...patterns: RegExp[]): Guard['covers'] {
  const pattern = new RegExp(`(^|/)(${patterns.map(({ source }) => source).join('|')})(/|$)`, 'i')
  return (path) => pattern.test(plainSpelling(path))
}

export const SECRET: Guard = { covers: isSecretPath, because: 'may hold secrets', firm: true, grantable: true }

export const CONFIGURATION: Guard = {
  // VS Code's settings can hold Tiller's.
  covers: named(/\.tiller|\.vscode\/settings\.json|\.vscode$|[^/]+\.code-workspace/),
  because: "holds Tiller's own configuration",
  firm: true,
  grantable: false,
}

const GIT: Guard = { covers: named(/\.git|git~1/), because: "is part of git's own data", firm: true, grantable: false }

const RUNS_CODE: Guard = {
  covers: named(
    /\.vscode\/(tasks|launch|mcp)\.json|\.devcontainer(\.json)?|\.idea|\.mcp\.json|\.cursor\/(mcp|hooks)\.json/,
    /\.claude\/settings[^/]*|\.husky|\.githooks|\.pre-commit-config\.yaml|\.?lefthook\.ya?ml|\.gitmodules/,
    /\.(github|gitea|forgejo)\/(workflows|actions)|\.gitlab-ci\.yml|\.circleci|\.buildkite|\.travis\.yml|\.drone\.yml/,
    /Jenkinsfile|(azure|bitbucket)-pipelines\.yml/,
    // Even a check of the version obeys these.
    /\.npmrc|\.yarnrc(\.yml)?|\.yarn\/(releases|plugins)|\.pnpmfile\.cjs|rust-toolchain(\.toml)?/,
  ),
  because: 'tells an editor, a tool or CI what code to run',
  firm: false,
  grantable: true,
}

/** The firmest come first. */
export const WRITE_GUARDS = [CONFIGURATION, GIT, SECRET, RUNS_CODE]

/** Only a pattern that spells the guarded name out, as `.env*` does and `src/**` does not, lifts a guard. */
export function spellsOut(pattern: string, guard: Guard): boolean {
  return ['', 'x'].some((filler) => guard.covers(pattern.replaceAll('\\', '').replace(/\*+/g, filler)))
}
