/** All that a script can ask of the host. media/workflows/tiller.d.ts declares it for authors. */
import * as z from 'zod/mini'
import { runStep, type Step } from '../../../core/step'
import { clip, oneLine } from '../../../core/text'
import { hasRepository } from '../../../node/worktrees'
import { loadWorkflow } from '../catalogue'
import { drive } from '../drive'
import { agent, requireHarness } from './agent'
import { type Context, type Handler, handler } from './call'
import { exec } from './exec'
import { exists, glob, readFile, save, writeFile } from './files'
import { changes, commit, diff, discard, merge, revert, version } from './trees'

const MAX_DEPTH = 4
const MAX_PAGE_CHARACTERS = 200_000

const workflow = handler([z.string(), z.unknown()], async ({ run, key, scope }, name, args) => {
  const script = await loadWorkflow(await run.host.find(), name)
  const ancestors = [...scope.ancestors, script.name]
  if (scope.ancestors.includes(script.name)) throw new Error(`These workflows run each other: ${ancestors.join(', ')}.`)
  if (ancestors.length > MAX_DEPTH) throw new Error(`Workflows nest at most ${MAX_DEPTH} deep.`)
  return run.nest(ancestors.length, () => drive(run, script, args ?? '', { id: key, ancestors }))
})

const ask = handler([z.string(), z.optional(z.array(z.string()))], async ({ run }, text, options) => {
  const { unattended, ask, signal } = run.turn
  const question = {
    kind: 'choice',
    text: clip(text, 4000),
    options: (options ?? []).map((option) => oneLine(option, 200)),
  } as const
  return runStep(run.turn, { action: 'ask', subject: oneLine(text, 200) }, () => ({
    effects: {},
    async run(): ReturnType<Step<string | null>['run']> {
      const answer = unattended ? undefined : await ask(question, signal)
      const value = answer?.kind === 'choice' ? answer.text : null
      return { value, text: '', facts: [oneLine(value ?? 'no answer', 80)] }
    },
  }))
})

const testCommand = handler([], async ({ run }) => (await run.host.testCommand(run.turn.signal)) ?? null)

const requires = handler([z.array(z.string())], async ({ run: { host, turn } }, needs) => {
  for (const need of needs) {
    if (need === 'search') host.web.requireSearch()
    else if (need !== 'git') requireHarness(need, host.harnesses())
    else if (!(await hasRepository(turn.workspace.roots[0])))
      throw new Error('This workflow works in git worktrees, and the folder is not in git. Run `git init` first.')
  }
})

const search = handler([z.string()], ({ run }, query) => run.limit(() => run.host.web.search(run.turn, query)))

const fetchPage = handler([z.string()], async ({ run }, url) => {
  const page = await run.limit(() => run.host.web.fetchPage(run.turn, url))
  return { ...page, text: clip(page.text, MAX_PAGE_CHARACTERS) }
})

const HANDLERS = new Map<string, Handler>(
  Object.entries({
    ...{ agent, exec, workflow, ask, requires, testCommand, search, fetchPage },
    ...{ readFile, writeFile, exists, glob, save },
    ...{ changes, diff, commit, revert, version, merge, discard },
  }),
)

export async function perform(name: string, args: unknown[], context: Context): Promise<unknown> {
  const handle = HANDLERS.get(name)
  if (!handle) throw new Error(`There is no ${name}().`)
  return handle(args, context)
}
