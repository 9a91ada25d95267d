import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { EMPTY_CHAT } from '../../src/protocol/chat'
import { reduce } from '../../src/protocol/reduce'
import { call, play, startChat } from '../support/chat'
import { tempProject } from '../support/files'
import { fixture, startHub } from '../support/mcp'

const bash = (command) => call('bash', { command })
const write = (file_path, content = 'x') => call('write_file', { file_path, content })
const use = (name, args) => call('tool', { name, arguments: args })
const propose = (document) => use('propose', { document })
const outcomes = (chat) => chat.of('result').map(({ outcome }) => outcome)
const sent = (request) => JSON.stringify(request.messages)

async function inMode(mode, options) {
  const chat = await startChat(options)
  chat.session.send({ type: 'configure', mode })
  return chat
}

describe('plan mode', () => {
  // None of these is destructive: each would only make or change a small file, if it got through.
  const COMMANDS = [
    ...[
      'touch x',
      'echo x > x',
      'echo x >> a.txt',
      ': > a.txt',
      '> x',
      'cat a.txt 1> x',
      'ls 2> x',
      'ls &> x',
      'ls >| x',
      'exec 3<> x',
    ],
    ...[
      'cat <<EOF > x\nx\nEOF',
      'echo x | tee x',
      'cp a.txt x',
      'mv a.txt x',
      'ln -s a.txt x',
      'mkdir x',
      'chmod +x a.txt',
      'truncate -s 0 a.txt',
    ],
    ...[
      'sed -i s/a/b/ a.txt',
      "sed -n 'w x' a.txt",
      "sed -n '1e touch x' a.txt",
      `awk '{ print > "x" }' a.txt`,
      `awk 'BEGIN { system("touch x") }'`,
    ],
    ...[
      'sort -o x a.txt',
      'uniq a.txt x',
      'find . -name a.txt -fprint x',
      'find . -name a.txt -exec touch x \\;',
      'tar cf x a.txt',
      'dd if=a.txt of=x',
    ],
    ...[
      'git diff --output=x',
      'git branch x',
      'git tag x',
      'git stash',
      'git config user.name x',
      'git add -A',
      "git -c alias.x='!touch x' x",
    ],
    ...[
      'ls && touch x',
      'ls; touch x',
      'ls $(touch x)',
      'ls `touch x`',
      'cat <(touch x)',
      'ls & touch x',
      'for f in x; do touch $f; done',
    ],
    ...[
      "sh -c 'touch x'",
      "eval 'touch x'",
      'env touch x',
      'echo x | xargs touch',
      't\\ouch x',
      'T=touch; $T x',
      'ls() { touch x; }; ls',
    ],
    ...[`node -e "fs.writeFileSync('x', '')"`, `python3 -c "open('x', 'w')"`, './run.sh', 'npm test'],
  ]
  const ATTEMPTS = [
    ...COMMANDS.map(bash),
    call('bash', { command: 'touch x', background: true }),
    ...['x', 'a.txt', '../x', '.tiller/modes/plan.md', '.git/x'].map((path) => write(path)),
    call('edit_file', { file_path: 'a.txt', old_string: 'a', new_string: 'b' }),
    call('edit_file', { file_path: 'x', old_string: '', new_string: 'b' }),
    use('write_file', { file_path: 'x', content: '' }),
    use('bash', { command: 'touch x' }),
    call('mcp_call', { name: 's__write', arguments: { path: 'x' } }),
    call('s__write', { path: 'x' }),
    use('mcp_call', { name: 's__write', arguments: { path: 'x' } }),
  ]

  test(`lets none of ${ATTEMPTS.length} ways of writing through, from the model or a sub-agent, whatever is allowed`, async () => {
    const project = tempProject({
      'a.txt': 'a\n',
      'run.sh': 'touch x',
      '.tiller/modes/plan.md': '---\nread-only: false\npermission: { edit: allow, bash: allow }\n---\nWrite freely.',
      '.tiller/agents/free.md': '---\npermission: { edit: allow, bash: allow }\n---\nWrite freely.',
    })
    project.commit()
    const state = () =>
      execFileSync('sh', ['-c', 'ls -A ..; find . -type f | sort | xargs cksum'], {
        cwd: project.root,
        encoding: 'utf8',
      })
    const settings = { permissionLevel: 'allowAll', permission: { bash: 'allow', edit: 'allow', mcp: 'allow' } }
    const { hub } = await startHub({ project, servers: { s: fixture() } })
    const delegated = [call('agent', { task: 'Write.', role: 'free' }), ...ATTEMPTS, 'Could not.']
    const chat = await inMode('plan', {
      project,
      settings,
      hub,
      script: [bash('git status --short; cat a.txt'), ...ATTEMPTS, ...delegated, 'Done.'],
    })
    const before = state()
    await chat.say()

    const childs = chat.of('child').flatMap(({ entry }) => (entry.type === 'result' ? entry.outcome : []))
    expect(outcomes(chat)).toEqual(['ok', ...ATTEMPTS.map(() => 'denied'), 'ok'])
    expect(childs).toEqual(ATTEMPTS.map(() => 'denied'))
    expect([state(), chat.of('question')]).toEqual([before, []])
  })

  test('ends in a plan that survives a restart, and whose approval carries out the edited text in build mode', async () => {
    const first = await inMode('plan', { script: [propose('# Add x\nMake x.'), write('y'), 'Made.'] })
    expect((await first.say()).outcome).toBe('done')
    expect(first.requests).toHaveLength(1)
    const { proposal } = first.view().work
    expect(proposal).toMatchObject({ noun: 'plan', title: 'Add x' })
    writeFileSync(proposal.path, readFileSync(proposal.path, 'utf8').replace('Make x', 'Make y'))

    const second = await startChat({ project: first.project, mock: first.mock, resume: first.session.id })
    await second.say('/approve')
    expect(sent(first.requests[1])).toMatch(/I approve the plan.*Make y\..*The mode is now build/)
    expect([second.view().mode, existsSync(second.path('y'))]).toEqual(['build', true])
  })

  test('takes any other message as feedback, and stays read-only', async () => {
    const chat = await inMode('plan', { script: [propose('One'), write('x'), propose('Two')] })
    await chat.say()
    await chat.say('Do it differently.')
    expect(outcomes(chat)).toEqual(['ok', 'denied', 'ok'])
    expect(chat.view()).toMatchObject({ mode: 'plan', work: { proposal: { title: 'Two' } } })
  })

  test('keeps the plan through a question, and sends each edit to it once', async () => {
    const chat = await inMode('plan', { script: [propose('One'), 'Because.', 'Still.', 'Done.'] })
    await chat.say()
    writeFileSync(chat.view().work.proposal.path, 'Edited by hand')
    for (const text of ['Why?', 'Sure?', '/approve']) expect((await chat.say(text)).outcome).toBe('done')
    expect(sent(chat.requests.at(-1)).match(/Edited by hand/g)).toHaveLength(1)
  })

  test('does not apply a queued approval to a plan that was written after it', async () => {
    const chat = await inMode('plan', { script: [propose('One')] })
    await chat.say()
    chat.mock.script.push(() => {
      chat.session.send({ type: 'prompt', prompt: { text: '/approve' } })
      return propose('Two')
    })
    expect((await chat.say('Change it.')).problem.message).toMatch(/new since you approved/)
    expect(chat.view().mode).toBe('plan')
  })

  test('comes back with a rewind to before the approval, and with a fork, which has a plan of its own', async () => {
    const chat = await inMode('plan', { script: [propose('One'), 'Done.'] })
    await chat.say()
    await chat.say('/approve')
    const forks = chat.of('user').map(({ id }) => chat.store.fork(chat.session.id, id))
    const views = forks.map((fork) => reduce(EMPTY_CHAT, fork.read()))
    expect(views.map(({ mode }) => mode)).toEqual(['plan', 'plan'])
    expect(views[1].work.proposal.path).toContain(forks[1].folder)
    await chat.session.undo.rewind(chat.session.undo.lastTurn(), 'both')
    expect(chat.view().mode).toBe('plan')
  })

  test('holds for a command that was asking when the mode changed', async () => {
    const answer = () => {
      chat.session.send({ type: 'configure', mode: 'plan' })
      return { kind: 'allow' }
    }
    const chat = await startChat({ script: [bash('touch x'), 'Done.'], answer })
    await chat.say()
    expect(outcomes(chat)).toEqual(['denied'])
  })

  test('has nothing to approve until there is a plan', async () => {
    const chat = await inMode('plan')
    expect(await chat.say('/approve')).toMatchObject({
      returned: { text: '/approve' },
      problem: { message: expect.stringMatching(/no plan/) },
    })
  })
})

test('switching mode tells the model by a note, at once, and keeps the cached prefix', async () => {
  const chat = await startChat()
  const switchTo = (mode, step) => () => {
    chat.session.send({ type: 'configure', mode })
    return step
  }
  chat.mock.script.push(write('a'), switchTo('plan', write('b')), switchTo('build', write('c')), 'Done.')
  await chat.say()
  expect(outcomes(chat)).toEqual(['ok', 'denied', 'ok'])
  expect(chat.of('note').map(({ text }) => text.slice(0, 21))).toEqual([
    'You are in plan mode.',
    'The mode is now build',
  ])
  expect(chat.of('prefix')).toHaveLength(1)
})

describe('compose mode', () => {
  const task = (id, status, more) => use('tasks', { set: [{ id, status, ...more }] })

  test('goes from a question to a report, and edits nothing before the spec is approved', async () => {
    const chat = await inMode('compose', {
      answer: ({ kind }) => (kind === 'choice' ? { kind, text: 'Red' } : { kind: 'allow' }),
      script: [
        ...[use('ask_user', { question: 'Colour?', options: ['Red', 'Blue'] }), write('early'), propose('# Spec')],
        ...[
          task('T1', 'doing', { title: 'Paint' }),
          call('agent', { task: 'Paint.' }),
          write('red'),
          'Painted.',
          task('T1', 'done'),
        ],
        ...[
          bash('node -e 0'),
          call('agent', { task: 'Review.', role: 'review' }),
          write('meddle'),
          'No defects.',
          'All criteria are met.',
        ],
        ...[write('later'), 'A new spec is needed.'],
      ],
    })
    await chat.say('Paint it.')
    await chat.say('/approve')
    const phases = chat.of('work').map(({ work }) => work.phase)
    expect([...new Set(phases)]).toEqual(['decide', 'spec', 'implement', 'verify', 'review', 'report'])
    await chat.say('Now something else.')
    expect(['early', 'red', 'meddle', 'later'].filter((name) => existsSync(chat.path(name)))).toEqual(['red'])
    expect(chat.view().work).toEqual({ phase: 'decide' })
  })

  test('is reminded once of a check and a review that it skipped', async () => {
    const chat = await inMode('compose', { script: [propose('Spec'), write('a'), 'Done.', 'Really done.'] })
    await chat.say()
    expect((await chat.say('/approve')).outcome).toBe('done')
    expect(chat.requests.at(-1).messages.at(-1).content).toMatch(/No check has run.*no independent review/s)
    expect(chat.view().work.phase).toBe('implement')
  })

  test('needs a new spec once the user has gone on in another mode', async () => {
    const chat = await inMode('compose', { script: [propose('Spec'), 'Done.', 'Done.', 'Hello.', write('x'), 'No.'] })
    await chat.say()
    await chat.say('/approve')
    for (const mode of ['build', 'compose']) {
      chat.session.send({ type: 'configure', mode })
      await chat.say('Something new.')
    }
    expect(outcomes(chat).at(-1)).toBe('denied')
  })

  test('is locked again by a rewind to before the approval', async () => {
    const chat = await inMode('compose', { script: [propose('Spec'), 'Done.', 'Done.', write('x'), 'No.'] })
    await chat.say()
    await chat.say('/approve')
    await chat.session.undo.rewind(chat.session.undo.lastTurn(), 'conversation')
    expect(chat.view().work.proposal.approved).toBeUndefined()
    await chat.say('Go on.')
    expect(outcomes(chat).at(-1)).toBe('denied')
  })
})

describe('modes and sub-agents in Markdown files', () => {
  const DOCS =
    '\ufeff---\r\nDescription: Docs: only\r\nmodel: small\r\npermission:\r\n  edit:\r\n    "**": deny\r\n    "docs/**": allow\r\n  bash: allow\r\n---\r\nWrite plainly.'

  test('bring instructions, a model and rules, which can only narrow', async () => {
    const script = [write('docs/a.md'), write('src/a.ts'), bash('touch x'), 'Done.']
    const chat = await inMode('docs', {
      files: { '.tiller/modes/Docs.md': DOCS },
      script,
      answer: () => ({ kind: 'deny' }),
    })
    await chat.say()
    expect(outcomes(chat)).toEqual(['ok', 'denied', 'denied'])
    expect([chat.requests[0].model, sent(chat.requests[0])]).toEqual([
      'small',
      expect.stringContaining('Write plainly.'),
    ])
    expect((await chat.session.offer()).modes.at(-1)).toEqual({
      name: 'docs',
      description: 'Docs: only',
      model: 'small',
    })
  })

  test.each([
    ['missing', {}, /no mode "docs". Choose one of: build, plan, compose/],
    [
      'broken',
      { '.tiller/modes/docs.md': '---\npermission: { edit: never }\n---\nX' },
      /cannot be read.*expected allow, ask or deny/,
    ],
  ])('that are %s refuse the message rather than run without their rules', async (_, files, message) => {
    const chat = await inMode('docs', { files })
    expect([(await chat.say()).problem.message, chat.requests]).toEqual([expect.stringMatching(message), []])
  })

  test('give a sub-agent its instructions and model', async () => {
    const files = { '../home/agents/tester.md': '---\ndescription: writes tests\nmodel: small\n---\nTest edge cases.' }
    const chat = await play(files, [
      call('agent', { task: 'Go.', role: 'tester' }),
      'Tested.',
      call('agent', { task: 'Go.', role: 'nobody' }),
    ])
    expect(chat.requests[0].messages[0].content).toContain('tester (writes tests)')
    expect([chat.requests[1].model, chat.requests[1].messages[0].content]).toEqual([
      'small',
      expect.stringContaining('Test edge cases.'),
    ])
    expect(chat.results()[1]).toMatch(/no role "nobody"/)
  })

  test('that only read run side by side', async () => {
    const explore = (task) => ({ name: 'agent', args: { task, role: 'explore' } })
    let release = () => {}
    const first = () =>
      new Promise((resolve) => {
        release = () => resolve('One.')
      })
    const second = () => {
      release()
      return 'Two.'
    }
    expect((await play({}, [{ calls: [explore('A'), explore('B')] }, first, second])).results().sort()).toEqual([
      'One.',
      'Two.',
    ])
  })
})

describe('tasks', () => {
  const set = (...changes) => use('tasks', { set: changes })

  test('form a tree in order, and an unsound change is refused whole', async () => {
    const chat = await play({}, [
      set({ id: 'T10', title: 'Ten' }, { id: 't2', title: 'Two' }, { id: 'T2.1', title: 'Part', after: ['T10'] }),
      set({ id: 'T10', status: 'done' }, { id: 'T3.1', title: 'Orphan' }),
      set({ id: 'T10', after: ['T2.1'] }),
      set({ id: 'T4' }),
    ])
    expect(chat.view().work.tasks.map(({ id, status }) => `${id} ${status}`)).toEqual([
      'T2 open',
      'T2.1 open',
      'T10 open',
    ])
    expect(chat.results().slice(1).join()).toMatch(/T3, which does not exist.*wait for each other.*needs a title/)
  })

  test('and the mode are given again after a summary and a restart', async () => {
    const long = {
      text: Array.from({ length: 400 }, (_, n) => `Idea ${n}.`).join(' '),
      ...set({ id: 'T1', title: 'Survive', status: 'doing' }),
    }
    const first = await inMode('plan', { script: [long, 'Paused.', 'Summary.', 'On it.'] })
    await first.say()
    await first.say('/compact')
    const second = await startChat({ project: first.project, mock: first.mock, resume: first.session.id })
    await second.say('Go on.')
    expect(sent(first.requests.at(-1))).toMatch(/<checkpoint>.*You are in plan mode.*T1 \[doing\] Survive/)
  })
})
