/** A scripted model that drives the real tools on a temporary copy of the sample project. */
import { cpSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import which from 'which'
import type { Message, Model } from '../../core/model'
import { type ScriptedStep, scriptedModel } from '../../models/scripted'
import { realPath } from '../../node/real-path'

export const DEMO_PROMPT = 'A test is failing. Find out why and fix it.'

export interface Demo {
  root: string
  /** Stands in for Tiller's home, so that the demo leaves nothing in the real one. */
  home: string
  /** What to load its settings with. As the user's home, its folder keeps any repository around it out of the project. */
  variables: NodeJS.ProcessEnv
  model: Model
  /** Variables that the demo's commands need. */
  env: NodeJS.ProcessEnv
  remove(): void
}

export function createDemo(sample: string, paceMs: number): Demo {
  const folder = realPath(mkdtempSync(join(tmpdir(), 'tiller-demo-')))
  const root = join(folder, 'sample-shop')
  const home = join(folder, 'home')
  cpSync(sample, root, { recursive: true })
  // Someone who has VS Code may not have Node, but VS Code's own program can act as it.
  const hasNode = which.sync('node', { nothrow: true }) !== null
  const test = hasNode ? 'node --test' : `"${process.execPath}" --test`
  return {
    root,
    home,
    variables: { TILLER_HOME: home, HOME: folder },
    model: scriptedModel('Scripted demo', (messages) => nextStep(messages, test), paceMs),
    env: hasNode ? {} : { ELECTRON_RUN_AS_NODE: '1' },
    remove: () => rmSync(folder, { recursive: true, force: true }),
  }
}

function nextStep(messages: Message[], test: string): ScriptedStep {
  const runTests = [{ name: 'bash', args: { command: test } }]
  const fix = {
    file_path: 'src/cart.js',
    old_string: '  return amount - percent',
    new_string: '  const discount = Math.round((amount * percent) / 100)\n  return amount - discount',
  }
  const result = messages.findLast(({ role }) => role === 'tool')?.text ?? ''
  const script: ScriptedStep[] = [
    { text: "I'll run the tests to see what fails.", calls: runTests },
    {
      text: /fail 1/.test(result) ? 'The discount test fails.' : "The tests did not run, so I'll read the code.",
      calls: [
        { name: 'grep', args: { pattern: 'applyDiscount' } },
        { name: 'read_file', args: { file_path: 'src/cart.js' } },
        { name: 'read_file', args: { file_path: 'test/cart.test.js' } },
      ],
    },
    {
      text: '`applyDiscount` takes off the percentage as if it were cents.',
      calls: [{ name: 'edit_file', args: fix }],
    },
    { text: 'Now the tests again.', calls: runTests },
    {
      text: /fail 0/.test(result)
        ? 'Fixed in `src/cart.js:8`: a 10% discount took off 10 cents instead of a tenth. Both tests pass.'
        : 'The fix belongs in `src/cart.js:8`, but I could not confirm that the tests pass.',
    },
  ]
  const step = messages.filter(({ role }) => role === 'assistant').length
  return script[step] ?? { text: 'This demo is a script, and it has ended. Connect a model to ask your own questions.' }
}
