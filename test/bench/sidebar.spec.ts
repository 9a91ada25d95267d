/** The packaged extension in a real VS Code, in a new window for each run. */
import { execFile } from 'node:child_process'
import { resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { expect, test } from '../e2e/tiller'
import { chunk, frame, MODEL, startStream } from '../support/mock-model'
import { activationMs, hostBytes, launcherBytes, watchScripts } from './support/extension-probes'
import { machine, median, ms, RUNS, report, size } from './support/figures'
import { medianStep, play } from './support/player'
import { installProbes } from './support/view-probes'
import { chores, rounds } from './work/chores'

/** Long enough for the editor to check each edit while the model thinks, as it does with a real one. */
const THINK_MS = 400
const STREAM = { tokens: 20_000, ms: 20_000, end: 'Finis' }
/** Paragraphs of Markdown, numbered so that they are not taken for a loop. */
const paragraph = (_, n) => `${n} ${'The total is **rounded** once, in `sum`, and not for each line. '.repeat(5)}\n\n`
const TOKENS = Array.from({ length: 300 }, paragraph)
  .join('')
  .match(/\w+ ?|\W+/g)

const ROWS = [
  ['activation', 'Activation', ms, '50 ms'],
  ['opening', 'Icon click to usable input', ms, '770 ms'],
  ['extensionCode', 'Extension code loaded for a first chat', size, '1 MB'],
  ['webviewCode', 'Webview script loaded for a first chat', size, '400 KB'],
  ['memory', 'Memory added to the extension host by a first chat', size, '40 MB'],
  ['launcher', 'Private memory of the launcher', size, ''],
  ['firstEnter', 'Enter to request, first of a window', ms, '40 ms'],
  ['enter', 'Enter to request, later', ms, '40 ms'],
  ['read', 'Read step', ms, '20 ms'],
  ['edit', 'Edit step', ms, '60 ms'],
  ['command', 'Command step', ms, '40 ms'],
  ['pacedRead', 'Read step, if the model takes 400 ms', ms, '20 ms'],
  ['pacedEdit', 'Edit step, likewise', ms, '60 ms'],
  ['pacedCommand', 'Command step, likewise', ms, '40 ms'],
  ['stepsLag', "200 fast steps: the view's lag at the end", ms, '200 ms'],
  ['streamLag', "20,000 tokens in 20 s: the view's lag at the end", ms, '100 ms'],
  ['streamBytes', '20,000 tokens in 20 s: data posted to the view', size, '1 MB'],
  ['idleKey', 'Key press to paint, idle', ms, ''],
  ['streamKey', 'Key press to paint, while streaming', ms, 'idle + 10 ms'],
]

/** Sends tokens by the clock, so that a late timer does not slow the stream. */
async function stream(response) {
  startStream(response)
  const start = performance.now()
  for (let sent = 0; sent < STREAM.tokens; await sleep(1)) {
    const due = Math.min(STREAM.tokens, ((performance.now() - start) / STREAM.ms) * STREAM.tokens)
    while (sent < due) response.write(chunk({ content: TOKENS[sent++ % TOKENS.length] }))
  }
  response.end(chunk({ content: `\n\n${STREAM.end}` }, 'stop') + frame('[DONE]'))
  return Date.now()
}

/** What can be timed in an open view. */
async function actionsOf(workbench, tiller) {
  const probes = await installProbes(tiller.view)

  async function send(prompt, ending) {
    await probes.expectText(ending)
    await tiller.message.fill(prompt)
    await tiller.message.press('Enter')
  }

  async function typing() {
    await tiller.message.pressSequentially('and the tax as well', { delay: 100 })
    return median(await probes.keyTimes())
  }

  async function working(work, thinkMs) {
    workbench.writeFiles(work.files)
    const { steps, clock, verify } = play(tiller, work, workbench.folder, { thinkMs })
    await send(work.prompt, work.answer)
    const { enterAt, shownAt } = await probes.shown()
    await tiller.finished(work.answer)
    verify()
    return { steps, enter: clock.firstRequest - enterAt, lag: shownAt - clock.answer }
  }

  async function streaming() {
    const clock = {}
    tiller.script.push(async (_, response) => {
      clock.request = Date.now()
      clock.end = await stream(response)
    })
    await send('Explain.', STREAM.end)
    // Late in the stream, when the answer is long.
    await sleep(STREAM.ms * 0.7)
    const key = await typing()
    const { enterAt, shownAt, bytes } = await probes.shown()
    await tiller.finished(STREAM.end)
    return { key, bytes, enter: clock.request - enterAt, lag: shownAt - clock.end }
  }

  return { typing, working, streaming }
}

async function openingMs({ page }, message) {
  const tab = page.locator('.activitybar').getByRole('tab', { name: /^Tiller/ })
  await tab.hover()
  const start = performance.now()
  await page.mouse.down()
  await page.mouse.up()
  await expect.poll(() => message.isVisible(), { intervals: [20] }).toBe(true)
  return performance.now() - start
}

const runs = []

for (let run = 1; run <= RUNS; run++) {
  test(`window ${run}`, async ({ workbench, tiller, server }) => {
    const loadedScripts = watchScripts(server.root)
    workbench.configure({
      'tiller.baseUrl': tiller.baseUrl,
      'tiller.model': MODEL,
      'tiller.permissionLevel': 'allowAll',
    })
    await workbench.open()
    const activation = await activationMs(workbench)
    const bytesBefore = hostBytes()
    const opening = await openingMs(workbench, tiller.message)
    const { typing, working, streaming } = await actionsOf(workbench, tiller)

    const first = await working(chores(rounds(30)))
    const memory = hostBytes() - bytesBefore
    const launcher = launcherBytes()
    const code = loadedScripts()
    const idleKey = await typing()
    const streamed = await streaming()
    await workbench.runCommand('Tiller: New Chat')
    await expect(tiller.view.getByText(STREAM.end)).toBeHidden()
    const fast = await working(chores(rounds(200)))
    await workbench.runCommand('Tiller: New Chat')
    await expect(tiller.view.getByLabel('Transcript')).toBeHidden()
    const paced = await working(chores(rounds(30)), THINK_MS)

    runs.push({
      activation,
      opening,
      extensionCode: code.extension,
      webviewCode: code.webview,
      memory,
      launcher,
      firstEnter: first.enter,
      enter: streamed.enter,
      read: medianStep(fast.steps, 'read'),
      edit: medianStep(fast.steps, 'edit'),
      command: medianStep(fast.steps, 'command'),
      pacedRead: medianStep(paced.steps, 'read'),
      pacedEdit: medianStep(paced.steps, 'edit'),
      pacedCommand: medianStep(paced.steps, 'command'),
      stepsLag: fast.lag,
      streamLag: streamed.lag,
      streamBytes: streamed.bytes,
      idleKey,
      streamKey: streamed.key,
    })
  })
}

test('a long chat', async ({ workbench, tiller, server, page }) => {
  // The command line writes it, which is quicker.
  const work = chores(rounds(5000))
  workbench.writeFiles(work.files)
  const { verify } = play(tiller, work, workbench.folder)
  const args = [resolve('dist/cli.js'), '--yes', '--base-url', tiller.baseUrl, '--model', MODEL, '-p', work.prompt]
  const env = { PATH: process.env.PATH, HOME: server.root, TILLER_HOME: server.tillerHome }
  await promisify(execFile)(process.execPath, args, { cwd: workbench.folder, env, maxBuffer: 1e8 })
  verify()

  await tiller.start([])
  await workbench.runCommand('Tiller: Chat History')
  const row = page.locator('.quick-input-list .monaco-list-row', { hasText: work.prompt.slice(0, -1) })
  await row.hover()
  const start = performance.now()
  await page.keyboard.press('Enter')
  await expect.poll(() => tiller.view.getByText(work.answer).first().isVisible(), { intervals: [50] }).toBe(true)
  const opening = performance.now() - start
  const key = await (await actionsOf(workbench, tiller)).typing()
  report('sidebar-long', [
    ['A chat of 5,000 steps', 'Target', 'Tiller'],
    ['Open it from the history', '', ms(opening)],
    ['Key press to paint', 'idle + 10 ms', ms(key)],
  ])
})

test.afterAll(() => {
  if (runs.length < RUNS) return
  const rows = ROWS.map(([key, label, show, target]) => [label, target, show(median(runs.map((run) => run[key])))])
  report('sidebar', [['In VS Code', 'Target', 'Tiller'], ...rows], machine())
})
