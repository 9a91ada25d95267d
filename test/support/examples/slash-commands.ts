/** Each slash command of the docs, sent to a real session in a real repository. */
import { chmodSync } from 'node:fs'
import { delimiter } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { chatInGit, crash, edit, json, read } from '../built-ins'
import { tempProject } from '../files'
import { startHarnesses } from '../harness'
import { editing } from '../harness-chat'
import { transcript } from '../team'
import { workflowChat } from '../workflow'
import { FINDING, startResearch } from './research'

const project = (test) => ({
  'package.json': json({ scripts: { test, lint: 'true' } }),
  // Or npm would ask its registry for a newer npm.
  '.npmrc': 'update-notifier=false',
  'bench.js': "console.log('ms:', require('node:fs').readFileSync('src/a.txt', 'utf8').length * 10)",
  'src/a.txt': 'slow\n',
})
const PASSING = project('true')
const FAILING = project('grep -q ok src/a.txt')
const fixing = () => [read('src/a.txt'), edit('src/a.txt', 'slow', 'ok')]
const fixingIn = (cli) => [
  ...editing(cli, 'slow', 'ok').map((step) => ({ ...step, [step.read ? 'read' : 'edit']: 'src/a.txt' })),
  'Done.',
]

/** The real CLIs, and a `pytest` that runs the project's test. */
async function withHarnesses(scripts, parts) {
  const clis = await startHarnesses(scripts)
  onTestFinished(clis.close)
  const bin = tempProject({ pytest: '#!/bin/sh\ngrep -q ok src/a.txt' })
  chmodSync(bin.path('pytest'), 0o755)
  return { clis, ...(await chatInGit(FAILING, parts, { env: { PATH: bin.root + delimiter + clis.PATH } })) }
}

async function compose(line) {
  const chat = await chatInGit(PASSING, {
    Brainstorm: ['Keep it small.'],
    'Design the work': [json({ title: 'Export', tasks: [{ id: 'a', brief: 'PART_a', after: [] }] })],
    PART_a: [...fixing(), 'Done.'],
    'Review this': [json({ approved: true, blockers: [], summary: 'Sound.' })],
  })
  const { outcome, report } = await chat.run(line)
  expect([outcome, report]).toEqual(['done', expect.stringContaining('| npm test | passed | passed |')])
  expect(transcript(chat.requests[0])).toContain('Add a CSV export')
  return { ...chat, report }
}

/** `answers` are for what the line leaves out. */
const experiment = (answers) => async (line) => {
  const parts = {
    'Experiment towards': [...fixing(), json({ hypothesis: 'Do less' }), ...Array(7).fill(crash)],
    'Audit this': [json({ genuine: true, reason: 'It does less.' })],
  }
  const chat = await chatInGit(PASSING, parts, { choices: [...answers, 'Merge'] })
  expect((await chat.run(line)).report).toContain('went from 50 to 30')
  expect(chat.read('src/a.txt')).toBe('ok\n')
}

const research = (start) => async (line) => {
  const { parts, settings } = await startResearch()
  const chat = await workflowChat(parts, { settings })
  const { outcome, report } = await chat.run(line)
  expect([outcome, report]).toEqual(['done', expect.stringMatching(new RegExp(`^${start}.*${FINDING}`, 's'))])
  expect(transcript(chat.requests[0])).toContain(line.replace(/^\S+ /, ''))
}

export const SLASH_COMMANDS = [
  [/^\/compose \w/, async (line) => expect((await compose(line)).read('src/a.txt')).toBe('ok\n')],
  [
    /^\/compose \{/,
    async (line) => {
      const { report, isUntouched, git, branches } = await compose(line)
      expect(report).toContain('| npm run lint | passed | passed |')
      expect([isUntouched(), git('show', `${branches()[0]}:src/a.txt`)]).toEqual([true, 'ok\n'])
    },
  ],
  [/^\/research-experiment \w/, experiment(['node bench.js', 'ms', 'src/**', 'lower'])],
  [/^\/research-experiment \{/, experiment([])],
  [
    /^\/mix competition /,
    async (line) => {
      const chat = await withHarnesses({ codex: ['I found nothing.'], claude: fixingIn('claude') }, {})
      expect((await chat.run(line)).report).toMatch(/^\*\*Merged.*claude-code won/)
      expect([chat.read('src/a.txt'), chat.clis.codex.requests.length]).toEqual(['ok\n', 1])
    },
  ],
  [
    /^\/mix \{/,
    async (line) => {
      const chat = await withHarnesses({ codex: fixingIn('codex') }, { 'Review a rival': ['VERDICT: APPROVE'] })
      expect((await chat.run(line)).report).toMatch(/^\*\*Merged/)
      expect([chat.read('src/a.txt'), chat.requests[0].model]).toEqual(['ok\n', 'deepseek-chat'])
    },
  ],
  [
    /^\/codex /,
    async (line) => {
      const chat = await withHarnesses({ codex: fixingIn('codex') }, {})
      expect((await chat.run(line)).report).toMatch(/npm test.* pass|pass.*npm test/s)
      expect(json(chat.clis.codex.requests)).toContain('Rounding in price.ts')
      expect(chat.read('src/a.txt')).toBe('ok\n')
    },
  ],
  [/^\/deep-research /, research('# How do')],
  [/^\/fact-check /, research('# Supported')],
  [/^\/find-sources /, research('- ')],
]
