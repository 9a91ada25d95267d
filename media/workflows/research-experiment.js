export const meta = {
  name: 'research-experiment',
  description: 'Improve a measured figure by experiment, keeping only the changes that help',
  argumentHint: 'goal, or {"goal", "command", "metric", "files"}',
}

const { asCode, asMarkdown, isText, object } = kit

const USAGE = `Use \`/research-experiment GOAL\` and answer the questions, or give JSON:

    {"goal": "Parse faster", "command": "node bench.js", "metric": "ms", "files": ["src/**"],
     "better": "lower", "guard": "npm test", "iterations": 15, "target": 20, "timeout": 600, "merge": false}

The first four are required. The command must print the metric, as in \`ms: 41.5\`.`

const READING = ['read_file', 'grep', 'glob']
const MAX_ITERATIONS = 100
// After this many tries in a row that were not kept.
const [REFINE, PIVOT, STOP] = [3, 5, 7]
const DIFF_CHARACTERS = 60_000
// With its labels, the text plot fits the narrowest sidebar.
const PLOT_WIDTH = 10

const text = { type: 'string', minLength: 1 }
const TRIAL = object({ hypothesis: text })
const AUDIT = object({ genuine: { type: 'boolean' }, reason: text })

const VALID = {
  goal: isText,
  command: isText,
  metric: isText,
  files: (value) => [value].flat().every(isText) && value.length > 0,
  better: (value) => value === 'lower' || value === 'higher',
  guard: isText,
  iterations: (value) => Number.isInteger(value) && value >= 1 && value <= MAX_ITERATIONS,
  target: Number.isFinite,
  timeout: (value) => Number.isFinite(value) && value > 0,
  merge: (value) => typeof value === 'boolean',
}
const QUESTIONS = {
  goal: ['What should be improved?'],
  command: ['Which command measures it?'],
  metric: ['What is the name of the figure that it prints? For "ms: 41.5", that is ms.'],
  files: ['Which files may be changed? Give paths or globs, with commas between them.'],
}

const isPlain = typeof args === 'string'
const given = isPlain ? { ...(args && { goal: args }) } : { better: 'lower', ...args }
const misfit = () => Object.keys(given).find((key) => !Object.hasOwn(VALID, key) || !VALID[key](given[key]))
await requires('git')
for (const [key, question] of Object.entries({ ...QUESTIONS, better: ['Which is better?', ['lower', 'higher']] }))
  if (!misfit()) given[key] ??= await ask(...question)
if (misfit()) return { ok: false, report: `"${asMarkdown(misfit())}" is missing, invalid or unknown. ${USAGE}` }

const { goal, command, metric, better, guard, iterations = 15, target, timeout } = given
const patterns = (isText(given.files) ? given.files.split(/,(?![^{]*})/) : given.files)
  .map((pattern) =>
    pattern
      .trim()
      .replaceAll('\\', '/')
      .replace(/^\.\/|\/$/g, ''),
  )
  .filter(isText)
const beats = (one, other) => (better === 'lower' ? one < other : one > other)
const allowedAtFirst = await allowedIn()
if (allowedAtFirst.length === 0) return { ok: false, report: `No file matches ${asMarkdown(patterns.join(', '))}.` }

// The lab holds what is kept. Each try is drafted in a copy of it, and measured in a copy of the draft.
const lab = worktree('lab', { setUp: false })

phase('Baseline')
let measured = await lab.version()
const baseline = await measure(lab, () => true)
if (baseline.problem)
  return {
    ok: false,
    report: `**The baseline failed:** ${asMarkdown(baseline.problem)}.\n\n${asCode(baseline.output)}`,
  }
const trials = [{ hypothesis: 'Baseline', value: baseline.value, kept: true, outcome: 'baseline' }]
let [best, misses] = [baseline.value, 0]
const isOnTarget = () => target !== undefined && !beats(target, best)

phase('Experiment')
while (trials.length <= iterations && misses < STOP && !isOnTarget()) {
  const draft = worktree('draft', { from: lab, setUp: false })
  const trial = await attempt(draft)
  await draft.discard()
  log(`Try ${trials.length}: ${trial.outcome}`)
  trials.push(trial)
  misses = trial.kept ? 0 : misses + 1
  if (trial.kept) best = trial.value
}
if (best === baseline.value) return finish(false, '**Nothing improved on the baseline.**', await savePlot())

const plot = await savePlot()
phase('Audit')
const diff = await lab.diff()
const audit = await agent(
  `Audit this experiment, which you did not run. Its goal: ${goal}
"${command}" gave ${metric} ${baseline.value} before the change below, and ${best} after it. Is the gain genuine? It is
not if the change prints or hard-codes the figure or the answers, detects the evaluation, tampers with it, or skips work
that the goal needs. If you cannot tell, it is not.\n\n${diff.slice(0, DIFF_CHARACTERS)}
${diff.length > DIFF_CHARACTERS ? `The diff is cut here. Read the rest of ${patterns.join(', ')}.` : ''}`,
  { label: 'Audit', schema: AUDIT, tools: READING, worktree: lab },
)
const tampering = await findTampering()
if (tampering) return finish(false, `**Not recommended:** ${tampering}.`, plot)
if (!audit) return finish(false, '**Not recommended:** the auditor failed. `/workflow resume` asks again.', plot)
if (!audit.genuine) return finish(false, `**Not recommended:** the audit failed. ${asMarkdown(audit.reason)}`, plot)
return finish(true, `**Recommended.** ${await deliver()} The audit: ${asMarkdown(audit.reason)}`, plot)

async function allowedIn(tree) {
  const globs = patterns.flatMap((pattern) => [pattern, `${pattern}/**`])
  return (await parallel(globs.map((pattern) => () => glob(pattern, { worktree: tree })))).flat()
}

async function findTampering() {
  if ((await lab.version()) !== measured) return 'the work has changed since it was measured'
  const allowed = new Set([...allowedAtFirst, ...(await allowedIn(lab))])
  const outside = (await lab.changes()).map(({ path }) => path).filter((path) => !allowed.has(path))
  return outside.length > 0 && `it changes what it may not: ${asMarkdown(outside.join(', '))}`
}

/** A new worktree has no ignored file of the agent's, and takes the evaluation's leavings with it when it goes. */
async function measure(source, isWorthGuarding) {
  const bench = worktree('bench', { from: source })
  const result = await evaluate(bench, isWorthGuarding)
  await bench.discard()
  return { ...result, output: result.output.slice(-1500) }
}

async function evaluate(bench, isWorthGuarding) {
  const { ok, code, output } = await exec(command, { worktree: bench, timeout })
  if (!ok) return { output, problem: code === null ? 'the evaluation timed out' : 'the evaluation failed' }
  const value = readMetric(output)
  if (!Number.isFinite(value)) return { output, problem: `the evaluation printed no number for ${metric}` }
  if (!guard || !isWorthGuarding(value)) return { output, value }
  await bench.revert()
  const guarded = await exec(guard, { worktree: bench, timeout })
  return guarded.ok ? { output, value } : { output: guarded.output, value, problem: 'the guard failed' }
}

/** The last `name: 1.5`, `name=1.5` or `"name": 1.5`. If that is no number, an earlier one does not stand in for it. */
function readMetric(output) {
  const name = metric.trim().replace(/[^\w\s]/g, '\\$&')
  const last = [...output.matchAll(new RegExp(`(?:^|[^\\w.-])${name}["']?[ \\t]*[:=][ \\t]*(\\S*)`, 'gi'))].at(-1)
  return Number.parseFloat(last?.[1].replace(/,(?=\d{3}(?!\d))/g, '').replace(/^\d+,\d.*/, ''))
}

async function attempt(draft) {
  const answer = await agent(briefing(), {
    label: `Try ${trials.length}`,
    schema: TRIAL,
    tools: [...READING, 'edit_file', 'write_file'],
    worktree: draft,
  })
  // An agent can reach the lab by its full path, and the next draft would start from what it wrote there.
  if ((await lab.version()) !== measured) {
    log('Reverted changes that were made outside the draft.')
    await lab.revert()
  }
  if (!answer) return { hypothesis: 'None', outcome: 'the agent failed' }
  const { strays, changes } = await confine(draft)
  const ending = (outcome, more) => ({
    hypothesis: answer.hypothesis,
    outcome: strays.length > 0 ? `${outcome}; not allowed, and reverted: ${strays.join(', ')}` : outcome,
    ...more,
  })
  if (changes.length === 0) return ending('nothing to measure')
  const { value, problem, output } = await measure(draft, (figure) => beats(figure, best))
  if (problem) return ending(`reverted, as ${problem}`, { value, output })
  if (!beats(value, best)) return ending('reverted, as it is no better', { value })
  const { merged } = await draft.merge(answer.hypothesis)
  if (merged) measured = await lab.version()
  return ending(merged ? 'kept' : 'reverted, as it has conflict markers', { value, kept: merged })
}

/** Reverts what is outside the allowed files. Reverting a .gitignore can bring more to light, so it looks again. */
async function confine(draft) {
  const strays = []
  for (;;) {
    const allowed = new Set([...(await allowedIn(lab)), ...(await allowedIn(draft))])
    const changes = await draft.changes()
    const outside = changes.map(({ path }) => path).filter((path) => !allowed.has(path))
    if (outside.length === 0) return { strays, changes }
    if (outside.some((path) => strays.includes(path))) return { strays, changes: [] }
    strays.push(...outside)
    await draft.revert(outside)
  }
}

function briefing() {
  const line = ({ hypothesis, value, outcome }) => `- ${hypothesis}: ${value ?? 'no figure'} (${outcome})`
  return [
    `Experiment towards this goal: ${goal}`,
    `Form one hypothesis, make the smallest change that tests it, and state it in a line. You cannot run anything:
"${command}" is run for you, and the change is kept if ${metric} is ${better} than ${best}${guard ? ` and "${guard}" passes` : ''}.
Change only ${patterns.join(', ')}. An auditor rejects a gain that comes from gaming the measurement.`,
    `So far:\n${trials.map(line).join('\n')}`,
    trials.at(-1).output && `The last try printed:\n${trials.at(-1).output}`,
    misses >= PIVOT
      ? 'Pivot: this line of attack is spent. Try something of a wholly different kind.'
      : misses >= REFINE && 'Refine: work out why the last tries failed, and correct the most promising one.',
  ]
    .filter(Boolean)
    .join('\n\n')
}

async function deliver() {
  const question = `${metric} went from ${baseline.value} to ${best}, and the audit passed. Merge it into your folder?`
  if (!(given.merge ?? (await ask(question, ['Merge', 'Leave it on its branch'])) === 'Merge'))
    return 'Your folder is unchanged.'
  try {
    const { merged, files } = await lab.merge(goal, { version: measured })
    return `${merged ? 'Merged' : 'Not merged, as it conflicts with your changes in'} ${asMarkdown(files.join(', '))}.`
  } catch (error) {
    return `Not merged. ${asMarkdown(error.message)}`
  }
}

/** Each figure with its try's number, and its `share` of the way from the lowest to the highest. */
function points() {
  const all = trials.map((trial, index) => ({ ...trial, index })).filter(({ value }) => value !== undefined)
  const values = all.map(({ value }) => value)
  const [low, high] = [Math.min(...values), Math.max(...values)]
  return all.map((point) => ({ ...point, share: high > low ? (point.value - low) / (high - low) : 0.5 }))
}

function textPlot() {
  const row = ({ index, value, share, kept }) =>
    `${String(index).padStart(3)} |${`${' '.repeat(Math.round(share * PLOT_WIDTH))}${kept ? '*' : 'o'}`.padEnd(PLOT_WIDTH + 1)}| ${Number(value.toPrecision(6))}`
  return asCode([...points().map(row), '    * kept   o reverted'].join('\n'))
}

function savePlot() {
  const all = points().map((point) => ({
    ...point,
    x: Math.round(100 + (point.index * 500) / Math.max(1, trials.length - 1)),
    y: Math.round(270 - point.share * 220),
  }))
  const label = (x, y, anchor, words) =>
    `<text x="${x}" y="${y}" text-anchor="${anchor}">${String(words).replace(/[<>&]/g, (sign) => `&#${sign.charCodeAt(0)};`)}</text>`
  const steps = all.filter(({ kept }) => kept).map(({ x, y }, at) => (at === 0 ? `M${x} ${y}` : `H${x}V${y}`))
  const values = all.map(({ value }) => value)
  const [low, high] = [Math.min(...values), Math.max(...values)]
  const ticks = (high > low ? [0, 0.25, 0.5, 0.75, 1] : [0.5]).map((share) => ({
    y: 270 - share * 220,
    value: low + share * (high - low),
  }))
  const parts = [
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 330" font-family="sans-serif" font-size="12">',
    '<rect width="640" height="330" fill="white"/><path d="M85 40V285H615" fill="none" stroke="gray"/>',
    label(320, 22, 'middle', `${metric} by try: ${better} is better, and filled points were kept`),
    ...ticks.map(({ y, value }) => label(78, y + 4, 'end', Number(value.toPrecision(6)))),
    ...all
      .filter(({ index }) => index % Math.ceil(trials.length / 20) === 0)
      .map(({ x, index }) => label(x, 303, 'middle', index)),
    `<path d="${steps.join('')}H600" fill="none" stroke="royalblue" stroke-width="2"/>`,
    ...all.map(
      ({ x, y, kept }) =>
        `<circle cx="${x}" cy="${y}" r="4" stroke="royalblue" fill="${kept ? 'royalblue' : 'white'}"/>`,
    ),
    '</svg>',
  ]
  return save('plot.svg', parts.join('\n'))
}

function finish(ok, verdict, plotPath) {
  phase('Report')
  const why = isOnTarget() ? 'the target was reached' : misses >= STOP ? `${STOP} in a row failed` : 'that is the limit'
  const row = ({ hypothesis, value, outcome }, index) =>
    `| ${index} | ${asMarkdown(hypothesis)} | ${value ?? ''} | ${asMarkdown(outcome)} |`
  const sections = [
    verdict,
    `${asMarkdown(metric)} went from ${baseline.value} to ${best}. It stopped after try ${trials.length - 1}, as ${why}.`,
    [`| Try | Hypothesis | ${asMarkdown(metric)} | Outcome |`, '| --- | --- | --- | --- |', ...trials.map(row)].join(
      '\n',
    ),
    textPlot(),
    `[The plot as an image](<${plotPath.replaceAll('\\', '/')}>)`,
  ]
  return { ok, report: sections.join('\n\n') }
}
