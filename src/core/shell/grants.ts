/** The pattern that "Always allow" proposes: as wide as one task, and never a way to run anything at all. */
import { type Arg, spell, texts } from './parts'
import { INTERPRETER, SHELL } from './programs/interpreters'

/** What these do hardly depends on their arguments, or shows in the files that are judged anyway. */
const SINGLE_PURPOSE =
  /^(tsc|vitest|jest|mocha|eslint|prettier|biome|pytest|mypy|pyright|ruff|black|flake8|rspec|rubocop|phpunit|gofmt|rustfmt|shellcheck|mkdir|touch)$/

/** After one of these, the next word says what is really run. */
const LAUNCHER = /^(run|run-script|exec|dlx|x|-m|npx|bunx|pnpx|uvx|compose|tool|workspace|pr|issue|repo|stash|pip)$/

/** With these, one argument more can do any amount of harm. */
const EXACT_ONLY =
  /^(sudo|doas|su|env|xargs|eval|watch|ssh|scp|rsync|curl|wget|nc|rm|rmdir|mv|cp|ln|dd|tee|chmod|chown|kill|pkill|killall|find|sed|g?awk|tar|docker|podman|kubectl|push|reset|clean|checkout|restore|rebase|config|submodule|bisect|publish|api)$/

export function proposeGrant(args: readonly Arg[]): string | undefined {
  const words = texts(args)
  const length = taskLength(words)
  const kept = length ? args.slice(0, length) : args
  const text = spell(texts(kept))
  if (kept.some(({ opaque }) => opaque) || /[*\n]/.test(text) || text.length > 200) return undefined
  return length ? `${text} *` : text
}

/** How many words name the task, if any arguments may follow them. */
function taskLength(words: string[]): number | undefined {
  for (const [index, word] of words.entries()) {
    const name = word.replace(/^.*\//, '')
    if (EXACT_ONLY.test(name) || (!/^[\w@./][\w@./:-]*$/.test(word) && word !== '-m')) return undefined
    if (SINGLE_PURPOSE.test(name)) return index + 1
    const launches = LAUNCHER.test(name) || SHELL.test(name) || INTERPRETER.test(name)
    if (index > 0 && !launches) return index + 1
  }
  return undefined
}
