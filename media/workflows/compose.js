export const meta = {
  name: 'compose',
  description: 'Design a change, build its parts side by side, then check, review and merge it',
  argumentHint: 'what to build',
}

const { asCode, asMarkdown, isText, listOf, object } = kit

const USAGE = 'Use `/compose WHAT TO BUILD`, or `/compose {"task": "…", "checks": ["npm test"], "merge": false}`.'
const OPTIONS = ['task', 'checks', 'merge']
const READING = ['read_file', 'grep', 'glob']
const MAX_TASKS = 8
const TRIES = 2
const FIX_ROUNDS = 2
const DIFF_CHARACTERS = 60_000
const FRESH = 'The checks run in a fresh copy, without the files that git ignores.'

const text = { type: 'string', minLength: 1 }
const DESIGN = object({
  title: text,
  tasks: listOf(object({ id: text, brief: text, after: listOf(text) }), { minItems: 1, maxItems: MAX_TASKS }),
})
const REVIEW = object({ approved: { type: 'boolean' }, blockers: listOf(text), summary: text })

const given = typeof args === 'string' ? { task: args } : args
if (Object.keys(given).some((key) => !OPTIONS.includes(key)) || typeof (given.merge ?? true) !== 'boolean')
  return { ok: false, report: USAGE }
await requires('git')
const task = given.task || (await ask('What should be built?'))
if (!isText(task)) return { ok: false, report: USAGE }
const commands = [given.checks ?? (await testCommand()) ?? (await ask('Which command checks the work?'))].flat()
if (commands.length === 0 || !commands.every(isText))
  return { ok: false, report: `A command is needed to check the work. ${USAGE}` }

const integration = worktree('all')
const checks = commands.map((command) => ({ command }))
const story = []

phase('Baseline')
for (const check of checks) {
  check.before = await run(check.command, integration)
  if (check.before.error)
    return finish(false, `${asMarkdown(check.command)} could not run. ${asMarkdown(check.before.output)}`)
  if (check.before.ok) continue
  // An exit code cannot tell an old failure from a new one, so only the user can excuse it.
  const answer = await ask(`${check.command} fails already. Must it pass at the end?`, ['It must pass', 'Leave it out'])
  check.isExcused = answer === 'Leave it out'
}
const required = checks.filter((check) => !check.isExcused)
if (required.length === 0) return finish(false, 'No check is left that could verify the work.')

phase('Brainstorm')
const approach = await retrying(
  `Brainstorm on the request below. Read the code that it touches, weigh two or three ways to meet it, and recommend
the simplest that works. Name the files, the conventions to follow and what you had to assume.\n\n${task}`,
  { label: 'Brainstorm', tools: READING, worktree: integration },
)
if (!approach) return finish(false, 'The brainstorm failed.')

phase('Design')
const design = await retrying(
  `Design the work as a few tasks, or just one if it is small. Each goes to an engineer who sees only the request and
its brief, so name the files, the interfaces and the tests to write. Tasks run side by side: keep them in different
files, and list in "after" the ids of those whose code a task needs. The title is a commit's subject.

Request: ${task}\n\nApproach: ${approach}`,
  { label: 'Design', schema: DESIGN, tools: READING, worktree: integration },
)
if (!design) return finish(false, 'The design failed.')
const waves = inWaves(design.tasks)
if (!waves) return finish(false, 'The tasks cannot be ordered: there is a cycle, or an unknown or repeated id.')

phase('Implement')
for (const wave of waves) {
  const answers = await parallel(wave.map((part) => () => implement(part)))
  const failed = wave.filter((_, index) => !answers[index]).map(({ id }) => id)
  if (failed.length > 0) return finish(false, `These tasks were not finished: ${asMarkdown(failed.join(', '))}.`)
  for (const part of wave)
    if (!(await integrate(part)))
      return finish(false, `The conflicts of task ${asMarkdown(part.id)} were not resolved.`)
}

for (let round = 1; ; round++) {
  if ((await integration.changes()).length === 0) return finish(false, 'No file was changed.')
  const problem = await conclude(round <= FIX_ROUNDS)
  if (!problem) return finish(true, given.merge === false ? 'It is verified and approved.' : asMarkdown(design.title))
  if (!problem.fix || round > FIX_ROUNDS) return finish(false, problem.reason)
  phase('Fix')
  story.push(`Fix round ${round}: ${problem.reason}`)
  const fixed = await agent(
    `Fix what holds this work back. Deal with the cause, and weaken no test.\n\nRequest: ${task}\n\n${problem.fix}`,
    { label: `Fix round ${round}`, worktree: integration },
  )
  await integration.commit(`${design.title}: fix round ${round}`)
  if (!fixed) story.push(`The agent of fix round ${round} failed.`)
}

async function retrying(prompt, options) {
  for (let tries = 0; tries < TRIES; tries++) {
    const answer = await agent(prompt, options)
    if (answer) return answer
  }
  return null
}

/** What a check leaves behind is no part of the work. */
async function run(command, tree) {
  const refused = (error) => ({ ok: false, error: true, output: error.message })
  const result = await exec(command, { worktree: tree }).catch(refused)
  if (!result.error) await tree.revert()
  return { ...result, output: result.output.slice(-4000) }
}

/** Groups the tasks so that each needs only earlier groups. Gives null if that cannot be done. */
function inWaves(tasks) {
  const [groups, placed] = [[], new Set()]
  while (placed.size < tasks.length) {
    const ready = tasks.filter(({ id, after }) => !placed.has(id) && after.every((other) => placed.has(other)))
    if (ready.length === 0) return null
    for (const { id } of ready) placed.add(id)
    groups.push(ready)
  }
  return groups
}

function treeOf({ id }) {
  return worktree(`task ${id}`, { from: integration })
}

function implement(part) {
  return retrying(
    `Implement this task, with its tests: ${part.brief}

Others do the rest, so keep to it, and do not commit. It is part of this request: ${task}
The whole must pass: ${required.map(({ command }) => command).join('; ')}`,
    { label: `Implement ${part.id}`, worktree: treeOf(part) },
  )
}

/** Says whether a task could be merged. Its worktree stays, so that Tiller keeps and names any ignored file in it. */
async function integrate(part) {
  const tree = treeOf(part)
  for (let tries = 0; ; tries++) {
    const { merged, files } = await tree.merge(`${design.title}: ${part.id}`, { catchUp: tries < TRIES })
    if (merged) break
    if (tries === TRIES) return false
    story.push(`Task ${asMarkdown(part.id)} met a conflict in ${asMarkdown(files.join(', '))}.`)
    const prompt = `${resolving(files)}\n\nThe task here was: ${part.brief}`
    if (!(await agent(prompt, { label: `Resolve ${part.id}`, worktree: tree }))) return false
  }
  story.push(`Task ${asMarkdown(part.id)} is implemented.`)
  return true
}

function resolving(files) {
  return `Resolve the merge conflicts in ${files.join(', ')}. Keep what both sides meant, and leave no markers.`
}

// Each of the next four gives nothing if all is well, and otherwise a `reason`, with a `fix` if an agent can help.

/** The user may edit the work at any time, above all before resuming. What was found of it before then is void. */
async function conclude(mayFix) {
  for (;;) {
    const version = await integration.version()
    const problem = (await verify()) ?? (await review())
    if ((await integration.version()) === version) return problem ?? deliver(version, mayFix)
    story.push('The work was changed meanwhile, so it was verified again.')
  }
}

/** A new worktree has only what would be merged. */
async function verify() {
  phase('Verify')
  const bench = worktree('bench', { from: integration })
  for (const check of required) check.after = await run(check.command, bench)
  await bench.discard()
  const failing = required.filter(({ after }) => !after.ok)
  if (failing.length === 0) return
  const reason = `These checks did not pass: ${asMarkdown(failing.map(({ command }) => command).join(', '))}.`
  if (failing.some(({ after }) => after.error)) return { reason }
  const describe = ({ command, before, after }) =>
    `${command} ${before.ok ? 'passed' : 'failed too'} before the work began. It now fails:\n${after.output}`
  return { reason, fix: [...failing.map(describe), FRESH].join('\n\n') }
}

async function review() {
  phase('Review')
  const files = (await integration.changes()).map(({ path }) => path)
  const diff = await integration.diff()
  const verdict = await retrying(
    `Review this change, which you did not write. A blocker is a bug, a part of the request that is missing, a security
hole, or a test or check that was weakened. Taste is none. Approve only if there is no blocker.

Request: ${task}\n\nFiles: ${files.join(', ')}\n\n${diff.slice(0, DIFF_CHARACTERS)}
${diff.length > DIFF_CHARACTERS ? 'The diff is cut here. Read the remaining files.' : ''}`,
    { label: 'Review', schema: REVIEW, tools: READING, worktree: integration },
  )
  if (!verdict) return { reason: 'The reviewer failed, so the work is not approved. `/workflow resume` asks again.' }
  story.push(`Review: ${asMarkdown(verdict.summary)}`)
  if (verdict.approved && verdict.blockers.length === 0) return
  const findings = verdict.blockers.join('\n') || verdict.summary
  return { reason: `The reviewer did not approve: ${asMarkdown(findings)}`, fix: `A reviewer found:\n${findings}` }
}

async function deliver(version, catchUp) {
  if (given.merge === false) return
  phase('Merge')
  try {
    const { merged, files } = await integration.merge(design.title, { version, catchUp })
    const names = asMarkdown(files.join(', '))
    if (!merged) return { reason: `It conflicts with your changes in ${names}.`, fix: resolving(files) }
    story.push(`Merged ${names}.`)
  } catch (error) {
    return { reason: `It is verified and approved, but the merge was refused. ${asMarkdown(error.message)}` }
  }
}

function finish(ok, outcome) {
  phase('Report')
  const word = (result) => (!result || result.error ? 'not run' : result.ok ? 'passed' : 'failed')
  const row = ({ command, before, after, isExcused }) =>
    `| ${asMarkdown(command)} | ${word(before)} | ${isExcused ? 'left out' : word(after)} |`
  const sections = [
    `**${ok && given.merge !== false ? 'Merged' : 'Not merged'}.** ${outcome}`,
    story.map((line) => `- ${line}`).join('\n'),
    ['| Check | Before | After |', '| --- | --- | --- |', ...checks.map(row)].join('\n'),
    ...checks.map(({ after }) => after && !after.ok && asCode(after.output.slice(-1000))),
  ]
  return { ok, report: sections.filter((section) => isText(section)).join('\n\n') }
}
