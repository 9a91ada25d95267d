import { expect, test } from 'vitest'
import { toHtml, toMarkdown, transcriptOf } from '../../src/node/transcript'
import { call, play, startChat } from '../support/chat'
import { runCli } from '../support/cli'
import { withJob } from '../support/workflow'

const exported = (chat, env = chat.env) => transcriptOf(chat.session.history(), env, (text) => text)

test('an export has the messages, diffs, output and sub-agents, but nothing that was only read or remembered', async () => {
  const files = { 'cart.js': 'const sum = 1\n', 'notes.txt': 'ONLY-READ needle\n', 'AGENTS.md': 'PROJECT-RULE' }
  const chat = await play(files, [
    call('read_file', { file_path: 'notes.txt' }),
    call('grep', { pattern: 'needle' }),
    call('read_file', { file_path: 'cart.js' }),
    call('edit_file', { file_path: 'cart.js', old_string: '1', new_string: '2' }),
    call('memory', { action: 'save', text: 'REMEMBERED fact' }),
    call('agent', { task: 'Count the files' }),
    call('bash', { command: 'echo $((6 * 7))' }),
    'There are three.',
  ])
  const transcript = exported(chat)
  expect(transcript.parts).toContainEqual(expect.objectContaining({ depth: 1, output: '$ echo $((6 * 7))\n42' }))
  for (const document of [await toHtml(transcript), await toMarkdown(transcript)]) {
    expect(document).toMatch(/Go\..*notes\.txt:1.*\+const sum = 2.*Count the files.*There are three.*Done\./s)
    expect(document).not.toMatch(/ONLY-READ|PROJECT-RULE|REMEMBERED/)
  }
})

test("a workflow's phases, steps and report are exported", async () => {
  const project = withJob("phase('Count')\nreturn 'Got ' + (await agent('Count them'))")
  const chat = await startChat({ project, script: ['three'] })
  expect(await chat.say('/job')).toEqual({ type: 'turn_end', outcome: 'done' })
  expect(await toMarkdown(exported(chat))).toMatch(/> \*\*Count\*\*.*Count them.*> > three.*\nGot three/s)
})

test('a rewound turn is left out, title and all, and so is what a command told the user', async () => {
  const chat = await startChat({ script: ['REWOUND answer', 'Kept answer'] })
  await chat.say('REWOUND question')
  await chat.session.undo.rewind(chat.of('user')[0].id, 'both')
  await chat.say('Kept question')
  await chat.say('/remember Use pnpm')
  await chat.say('/history question')
  expect(chat.of('report')).toHaveLength(1)
  expect(exported(chat)).toMatchObject({
    title: 'Kept question',
    parts: [{ text: 'Kept question' }, { text: 'Kept answer' }],
  })
})

test('secrets and home paths are redacted wherever they turn up, and counted', async () => {
  const chat = await startChat({
    files: { '.env': 'DATABASE=swordfish\nPIN=77\n', 'run.sh': 'echo "$CI_SECRET in $HOME/src"; echo SMTP_PASS=abc' },
    env: { CI_SECRET: 'opensesame' },
    script: [
      call('bash', { command: 'cat .env' }),
      call('bash', { command: 'sh run.sh' }),
      `It is swordfish, or ghp_${'A1'.repeat(18)}.`,
    ],
  })
  await chat.say()
  const markdown = await toMarkdown(exported(chat, { ...chat.env, CI_SECRET: 'opensesame' }))
  expect(chat.results().join()).toMatch(/swordfish.*opensesame/s)
  expect(markdown).not.toMatch(/swordfish|PIN|opensesame|abc|ghp_/)
  expect(markdown).toContain('[redacted key] in ~/src')
  expect(markdown).toContain('5 secrets and 1 home path redacted')
})

test('tiller export prints Markdown, or writes a new file of the kind named', async () => {
  const chat = await play({}, [])
  const run = (...args) => runCli(chat.project, ['export', ...args])
  const { id } = chat.session
  const [printed, written, unknown] = await Promise.all([run(id), run(id, 'chat.HTML'), run('nothing')])
  expect(printed).toMatchObject({ code: 0, stdout: await toMarkdown(exported(chat)) })
  expect(written.stderr).toContain('0 secrets and 0 home paths redacted')
  expect(chat.read('chat.HTML')).toBe(await toHtml(exported(chat)))
  expect(unknown).toMatchObject({ code: 2, stderr: expect.stringContaining('There is no chat') })

  chat.write({ 'mine.md': 'Mine' })
  expect(await run(id, 'mine.md')).toMatchObject({ code: 1, stderr: expect.stringContaining('exists already') })
  expect(chat.read('mine.md')).toBe('Mine')
})
