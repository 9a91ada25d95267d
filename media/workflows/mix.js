export const meta = {
  name: 'mix',
  description: 'Give one task to several harnesses or models, as a pipeline, a competition or a debate',
  argumentHint: 'pipeline|competition|debate ONE,OTHER task',
}

const { asMarkdown, isText, object } = kit

const USAGE = `Use \`/mix competition codex,MODEL TASK\`, with \`pipeline\`, \`competition\` or \`debate\`, or give JSON:

    {"task": "…", "style": "debate", "participants": ["codex", "claude-code"], "checks": ["npm test"], "merge": false}

There are two to four participants, and two in a debate. Each is \`codex\`, \`claude-code\` or a model's name.`

const OPTIONS = ['task', 'style', 'participants', 'checks', 'merge']
const STYLES = ['pipeline', 'competition', 'debate']
const HARNESSES = ['codex', 'claude-code']
const READING = ['read_file', 'grep', 'glob']
const REPAIRS = 2
const DIFF_CHARACTERS = 40_000

const usage = { ok: false, report: USAGE }

const given = typeof args === 'string' ? parse(args) : args
if (Object.keys(given).some((key) => !OPTIONS.includes(key)) || typeof (given.merge ?? true) !== 'boolean') return usage
await requires('git')
const task = given.task || (await ask('What is the task?'))
if (!isText(task)) return usage
const style = given.style ?? (await ask('How should they work together?', STYLES))
if (!STYLES.includes(style)) return usage
const named = given.participants ?? (await ask('Who takes part? Name harnesses or models, with commas between them.'))
const participants = isText(named) ? named.split(',').map((name) => name.trim()) : [named].flat()
if (!participants.every(isText) || participants.length < 2 || participants.length > (style === 'debate' ? 2 : 4))
  return usage
await requires(...participants.filter((name) => HARNESSES.includes(name)))
const checks = [given.checks ?? (await testCommand()) ?? (await ask('Which command checks the work?'))].flat()
if (checks.length === 0 || !checks.every(isText))
  return { ok: false, report: `A command is needed to check the work. ${USAGE}` }

const rows = []
/** The version of each worktree that passed the checks. No other may be merged. */
const checked = new Map()
const note = (who, step, result) => rows.push(`| ${asMarkdown(who)} | ${step} | ${asMarkdown(result)} |`)
const { tree, verdict, losers = [] } = await { pipeline: relay, competition: compete, debate }[style]()
const ending = tree ? await deliver() : { ok: false, outcome: '**Not merged.**' }
const table = ['| Who | Step | Result |', '| --- | --- | --- |', ...rows].join('\n')
return { ok: ending.ok, report: `${ending.outcome} ${verdict}\n\n${table}` }

function parse(words) {
  const [, style, participants, task] =
    /^(?:(pipeline|competition|debate)(?:\s+|$)([^\s,]+(?:,[^\s,]+)+)?)?\s*(.*)$/s.exec(words)
  return { style, participants, task }
}

function askOf(who, step, prompt, tree, tools) {
  const cast = HARNESSES.includes(who) ? { harness: who } : { model: who, tools }
  return agent(prompt, { label: `${step}: ${who}`, worktree: tree, ...cast })
}

/** A harness cannot be kept from editing, so whoever should only read gets a copy. */
async function consult(who, step, prompt, tree) {
  const copy = worktree('copy', { from: tree, setUp: false })
  const answer = await askOf(who, step, `${prompt}\n\nChange no file.`, copy, READING)
  await copy.discard()
  return answer
}

/** Has it do some work, and checks that. Gives `passed`, or else what is wrong, with a `fix` if a repair may help. */
async function work(who, step, prompt, tree) {
  const rules = `Do not commit, and weaken no test. The work must pass: ${checks.join('; ')}`
  const answer = await askOf(who, step, `${prompt}\n\n${rules}`, tree)
  const outcome = answer ? await check(tree, `${task.slice(0, 60)} (${who})`) : { result: 'failed to finish' }
  note(who, step, outcome.result)
  return outcome
}

async function check(tree, message) {
  await tree.commit(message)
  if ((await tree.changes()).length === 0) return { result: 'changed no files' }
  checked.set(tree, await tree.version())
  // A new worktree has only what would be merged.
  const bench = worktree(`bench ${tree.name}`, { from: tree })
  const outcome = await runChecks(bench)
  await bench.discard()
  return outcome
}

async function runChecks(bench) {
  for (const command of checks) {
    const { ok, output, error } = await exec(command, { worktree: bench }).catch((error) => ({ error }))
    if (error) return { result: `${command} could not run: ${error.message}` }
    await bench.revert()
    const fix = `${command} fails:\n${output.slice(-4000)}\nIt runs in a fresh copy, without the files that git ignores.`
    if (!ok) return { result: `${command} failed`, fix }
  }
  return { result: 'passed the checks', passed: true }
}

async function diffOf(tree) {
  const diff = await tree.diff()
  if (diff.length <= DIFF_CHARACTERS) return diff
  const files = (await tree.changes()).map(({ path }) => path)
  return `${diff.slice(0, DIFF_CHARACTERS)}\nThe diff is cut here. It covers ${files.join(', ')}.`
}

/** A harness takes no schema, so the verdict is a line of text. Anything but a clear yes, first and alone, is a no. */
function approves(answer) {
  const [first, ...rest] = answer
    .replace(/[*_`#]/g, '')
    .trim()
    .split('\n')
  const doubt =
    /\bverdict\W*(?:is\W+)?(?:reject|approv|:)|^\W*reject|\b(?:I|we) (?:\w+ )?reject|(?:not|n['’]t) (?:\w+ )?approv/i
  return (
    /^verdict: *approve\.?$/i.test(first.trim()) && !rest.some((line) => line.includes('REJECT') || doubt.test(line))
  )
}

async function review(who, tree) {
  phase('Review')
  const answer = await consult(
    who,
    'Review',
    `Review a rival's change. Look for bugs, parts of the task that are missing and tests that were weakened, not for
matters of taste. Make your first line "VERDICT: APPROVE" or "VERDICT: REJECT", and then list what must be repaired.

Task: ${task}\n\n${await diffOf(tree)}`,
    tree,
  )
  // Tiller's own findings come before what a harness said.
  const words = HARNESSES.includes(who) ? answer?.replace(/^.*? said:\n/s, '') : answer
  const passed = approves(words ?? '')
  note(who, 'Review', passed ? 'approved' : answer ? `did not approve: ${answer.slice(0, 500)}` : 'failed to finish')
  return { passed, fix: answer && `A reviewer says:\n${answer}` }
}

async function buildAndReview({ tree, notes = '', author, reviewer, repairer }) {
  phase('Implement')
  let outcome = await work(author, 'Implement', `Implement this task: ${task}${notes}`, tree)
  for (let repairs = 0; ; repairs++) {
    if (outcome.passed) outcome = await review(reviewer, tree)
    if (outcome.passed) return { tree, verdict: `It passed the checks, and ${asMarkdown(reviewer)} approved it.` }
    if (!outcome.fix || repairs === REPAIRS) return { verdict: 'The work is not both verified and approved.' }
    phase('Repair')
    outcome = await work(repairer, 'Repair', `Repair the work on this task: ${task}\n\n${outcome.fix}`, tree)
  }
}

function debate() {
  const [author, reviewer] = participants
  return buildAndReview({ tree: worktree('work'), author, reviewer, repairer: author })
}

async function relay() {
  const [researcher, author, reviewer = researcher, repairer = author] = participants
  const tree = worktree('work')
  phase('Research')
  const prompt = `Research this task for whoever implements it: the files, the conventions, the traps and a plan.\n\n${task}`
  const notes = await consult(researcher, 'Research', prompt, tree)
  note(researcher, 'Research', notes ? 'wrote notes' : 'failed to finish')
  if (!notes) return { verdict: 'The research failed.' }
  return buildAndReview({ tree, notes: `\n\nA colleague's notes:\n${notes}`, author, reviewer, repairer })
}

async function compete() {
  phase('Compete')
  const entries = await parallel(
    participants.map((who, index) => async () => {
      const tree = worktree(`${index + 1} ${who}`)
      return { who, tree, ...(await work(who, 'Implement', `Implement this task: ${task}`, tree)) }
    }),
  )
  const finalists = entries.filter(({ passed }) => passed)
  if (finalists.length === 0) return { verdict: 'No entry passed the checks.' }
  const winner = finalists.length === 1 ? finalists[0] : await breakTie(finalists)
  if (!winner) return { verdict: 'Several entries passed the checks, and the judge failed. Choose one yourself.' }
  const losers = entries.filter((entry) => entry !== winner).map(({ tree }) => tree)
  return { tree: winner.tree, verdict: `${asMarkdown(winner.who)} won.`, losers }
}

/** The judge is the chat's own model. It is not told who wrote what. */
async function breakTie(finalists) {
  phase('Judge')
  const diffs = await parallel(
    finalists.map(
      ({ tree }, index) =>
        async () =>
          `Entry ${index + 1}:\n${await diffOf(tree)}`,
    ),
  )
  const properties = { entry: { type: 'integer', minimum: 1, maximum: finalists.length }, reason: { type: 'string' } }
  const choice = await agent(
    `Judge these entries, which all pass the checks. Choose the one that does the task most fully and simply, and never
one that weakens a test.\n\nTask: ${task}\n\n${diffs.join('\n\n')}`,
    { label: 'Judge', tools: [], schema: object(properties) },
  )
  const winner = choice && finalists[choice.entry - 1]
  note('The judge', 'Judge', winner ? `chose ${winner.who}: ${choice.reason}` : 'failed to finish')
  return winner
}

async function deliver() {
  const version = checked.get(tree)
  if ((await tree.version()) !== version)
    return { ok: false, outcome: '**Not merged.** The work has changed since it was checked. Before that:' }
  if (given.merge === false) return { ok: true, outcome: '**Not merged,** as you asked.' }
  phase('Merge')
  const { merged, files, error } = await tree.merge(task.slice(0, 72), { version }).catch((error) => ({ error }))
  if (error) return { ok: false, outcome: `**Not merged.** ${asMarkdown(error.message)}` }
  const names = asMarkdown(files.join(', '))
  if (!merged) return { ok: false, outcome: `**Not merged.** It conflicts with your changes in ${names}.` }
  for (const loser of losers) await loser.discard()
  return { ok: true, outcome: `**Merged** ${names}.` }
}
