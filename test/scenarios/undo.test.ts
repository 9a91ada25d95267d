import { execFileSync } from 'node:child_process'
import {
  chmodSync,
  existsSync,
  readdirSync,
  readlinkSync,
  renameSync,
  statSync,
  symlinkSync,
  truncateSync,
} from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test, vi } from 'vitest'
import { Versions } from '../../src/features/undo/versions'
import { call, play, startChat, until } from '../support/chat'
import { tempProject } from '../support/files'

const edit = (old_string, new_string, file_path = 'f') => call('edit_file', { file_path, old_string, new_string })
const write = (file_path, content) => call('write_file', { file_path, content })
const bash = (command) => call('bash', { command })
const undoTurn = ({ session: { undo } }, scope = 'files') => undo.rewind(undo.lastTurn(), scope)
const transcript = (chat) => chat.view().items.flatMap(({ text }) => text ?? [])
const checksums = (folder) =>
  execFileSync('sh', ['-c', 'find . -type f | sort | xargs cksum'], { cwd: folder, encoding: 'utf8' })

/** File times are coarse, and a file made in the same tick as a command would count as its work. */
const aMomentLater = () => sleep(40)

describe('undoing a turn', () => {
  test("leaves the user's files, and their edits in the same file, and needs no model", async () => {
    const chat = await play({ f: 'one\ntwo\nthree\n' }, [edit('two', 'TWO'), write('new/deep/agent.txt', 'a')])
    chat.write({ f: 'zero\none\nTWO\nthree, mine\n', 'mine.txt': 'mine', '.gitignore': 'mine.txt\n' })
    const requests = chat.requests.length
    expect((await undoTurn(chat)).left).toEqual([])
    expect([chat.read('f'), chat.read('mine.txt')]).toEqual(['zero\none\ntwo\nthree, mine\n', 'mine'])
    expect(existsSync(chat.path('new/deep'))).toBe(false)
    expect(chat.requests).toHaveLength(requests)

    chat.write({ f: `${chat.read('f')}four\n` })
    await chat.session.undo.redo()
    expect([chat.read('f'), chat.read('new/deep/agent.txt')]).toEqual(['zero\none\nTWO\nthree, mine\nfour\n', 'a'])
  })

  test('shows a conflict and leaves it, but takes back the rest', async () => {
    const chat = await play({ f: 'a\nb\nc\n' }, [edit('a', 'A'), edit('c', 'C')])
    chat.write({ f: 'A\nb\nC and mine\n' })
    const left = [{ path: chat.path('f'), reason: expect.stringMatching(/same lines.*line 3/) }]
    expect((await chat.session.undo.preview(chat.session.undo.lastTurn())).left).toEqual(left)
    expect(chat.read('f')).toBe('A\nb\nC and mine\n')
    expect((await undoTurn(chat)).left).toEqual(left)
    expect(chat.read('f')).toBe('a\nb\nC and mine\n')
  })

  test('keeps what the user added to a file that the agent made', async () => {
    const chat = await play({}, [write('f', 'agent\n'), write('g', 'agent\n')])
    chat.write({ f: 'agent\nmine\n', g: 'agent, and mine\n' })
    await undoTurn(chat)
    expect([chat.read('f'), chat.read('g')]).toEqual(['mine\n', 'agent, and mine\n'])
  })

  test("covers a sub-agent's changes, works after a restart, and is told to the model", async () => {
    const first = await play({ f: 'old' }, [call('agent', { task: 'Edit.' }), edit('old', 'new'), 'Edited.'])
    const second = await startChat({ project: first.project, mock: first.mock, resume: first.session.id })
    await undoTurn(second)
    expect(second.read('f')).toBe('old')
    first.mock.script.push('Noted.')
    await second.say('Next.')
    expect(first.requests.at(-1).messages.at(-1).content).toContain('The user undid changes of yours in: f')
  })

  test('names a file that has gone since', async () => {
    const chat = await play({ f: 'old' }, [edit('old', 'new')])
    renameSync(chat.path('f'), chat.path('g'))
    expect((await undoTurn(chat)).left).toMatchObject([{ reason: expect.stringContaining('moved or deleted') }])
  })

  test('can still be redone after a redo has met a conflict', async () => {
    const chat = await play({ f: 'old\n' }, [edit('old', 'new')])
    await undoTurn(chat)
    chat.write({ f: 'old, and mine\n' })
    expect((await chat.session.undo.redo()).left).toHaveLength(1)
    chat.write({ f: 'old\n' })
    await chat.session.undo.redo()
    expect(chat.read('f')).toBe('new\n')
  })

  test('is refused while the turn runs', async () => {
    const chat = await startChat({ script: [() => new Promise(() => {})] })
    void chat.say()
    await until(() => expect(chat.requests).toHaveLength(1))
    await expect(undoTurn(chat)).rejects.toThrow(/Stop it first/)
  })

  test('says so when a copy has been pruned', async () => {
    const chat = await play({ f: 'old' }, [edit('old', 'new')])
    await aMomentLater()
    const newer = new Versions(join(chat.log.folder, '../newer'))
    newer.save({ bytes: Buffer.alloc(100), mode: 0 })
    await newer.prune(100, 0)
    expect((await undoTurn(chat)).left).toMatchObject([{ reason: expect.stringMatching(/no longer kept/) }])
    expect(chat.read('f')).toBe('new')
  })
})

describe.each(['with git', 'without git'])('what a command changed is undone, %s', (kind) => {
  function setUp(files) {
    const project = tempProject(files)
    if (kind === 'with git') project.commit()
    return project
  }

  test('edits, deletions, moves, modes and binary files', async () => {
    const project = setUp({
      a: 'a\n',
      'dir/b': 'b',
      'c.bin': Buffer.from([0, 1, 2]),
      'run.sh': 'x',
      moved: 'm',
      empty: '',
    })
    project.write({ a: 'a\nuncommitted\n', untracked: 'u' })
    chmodSync(project.path('dir/b'), 0o600)
    await aMomentLater()
    const before = checksums(project.root)
    const command =
      "echo x >> a; rm -r dir untracked empty; printf '\\0\\7' > c.bin; chmod +x run.sh; mv moved there; mkdir -p x/y; touch x/y/z"
    const chat = await play({}, [bash(command)], { project })
    const after = checksums(project.root)

    expect((await undoTurn(chat)).left).toEqual([])
    expect(checksums(project.root)).toBe(before)
    expect(['run.sh', 'dir/b'].map((name) => statSync(project.path(name)).mode & 0o777)).toEqual([0o644, 0o600])
    expect(existsSync(project.path('x'))).toBe(false)
    await chat.session.undo.redo()
    expect(checksums(project.root)).toBe(after)
  })

  test('but not what the user changed between two commands', async () => {
    const project = setUp({ f: '1\n2\n3\n' })
    const userEdits = () => {
      project.write({ f: project.read('f').replace('2', 'mine'), made: 'mine' })
      return bash('echo last >> f')
    }
    const chat = await play({}, [bash('echo first | cat - f > g; mv g f'), userEdits], { project })
    await undoTurn(chat)
    expect([project.read('f'), project.read('made')]).toEqual(['1\nmine\n3\n', 'mine'])
  })

  test('nor an ignored file that the command brought into view', async () => {
    const project = setUp({ '.gitignore': 'private/\n', 'private/a': 'a', 'private/b': 'b' })
    await aMomentLater()
    const chat = await play({}, [bash('rm .gitignore; mv private/b only-copy')], { project })
    expect((await undoTurn(chat)).left).toMatchObject([{ path: project.path('only-copy') }])
    expect([project.read('private/a'), project.read('only-copy'), project.read('.gitignore')]).toEqual([
      'a',
      'b',
      'private/\n',
    ])
  })

  test('nor the only copy of a file that it moved in and rewrote', async () => {
    const project = setUp({ '.gitignore': 'drafts/\n', 'drafts/a': 'mine', 'drafts/b': 'mine' })
    const chat = await play(
      {},
      [bash('mv drafts/a a && sed -i.bak s/m/M/ a; rm a.bak .gitignore; sed -i.bak s/m/M/ drafts/b')],
      { project },
    )
    const { left } = await undoTurn(chat)
    expect([project.read('a'), project.read('drafts/b')]).toEqual(['Mine', 'Mine'])
    expect(left.map(({ path }) => path)).toEqual(expect.arrayContaining([project.path('a'), project.path('drafts/b')]))
  })

  test('a folder that it renamed, with a word about what undo does not track', async () => {
    const project = setUp({
      '.gitignore': '*.db\n',
      'app/a': 'same',
      'app/deep/b': 'same',
      'lib/c': 'c',
      'lib/x.db': 'data',
    })
    await aMomentLater()
    const { left } = await undoTurn(await play({}, [bash('mv app web; mv lib pkg')], { project }))
    expect(['app/a', 'app/deep/b', 'lib/c', 'pkg/x.db'].map(project.read)).toEqual(['same', 'same', 'c', 'data'])
    expect([existsSync(project.path('web')), left]).toMatchObject([false, [{ path: project.path('pkg') }]])
  })

  test('but a file that it moved and the user then edited stays whole', async () => {
    const project = setUp({ f: 'text\n' })
    const chat = await play({}, [bash('mv f g')], { project })
    project.write({ g: 'text\nmine\n' })
    expect((await undoTurn(chat)).left).toMatchObject([{ reason: expect.stringContaining('moved here from f') }])
    expect(project.read('g')).toBe('text\nmine\n')
  })

  test('and a file too large to copy is named', async () => {
    const project = setUp({ a: '' })
    project.write({ huge: '' })
    truncateSync(project.path('huge'), 5e9)
    const chat = await play({}, [bash('echo x >> huge')], { project })
    expect(chat.of('notice')).toMatchObject([{ text: 'Undo has no copy to go back to for huge.' }])
  })

  test('inside a nested repository too, whose .git stays as it was', async () => {
    const project = setUp({ a: '' })
    project.write({ 'nested/f': 'old' })
    project.git('-C', 'nested', 'init', '-q')
    const before = checksums(project.path('nested'))
    await undoTurn(await play({}, [bash('echo new > nested/f')], { project }))
    expect(checksums(project.path('nested'))).toBe(before)
  })
})

describe('in a repository', () => {
  test('.git stays byte for byte, even when inherited variables point at it', async () => {
    const project = tempProject({ f: 'old' })
    project.commit()
    project.write({ f: 'old' })
    vi.stubEnv('GIT_DIR', project.path('.git'))
    vi.stubEnv('GIT_INDEX_FILE', project.path('.git/stray'))
    const before = checksums(project.path('.git'))
    await undoTurn(await play({}, [bash('echo new > f')], { project }))
    vi.unstubAllEnvs()
    expect([project.read('f'), checksums(project.path('.git'))]).toEqual(['old', before])
  })

  test("the user's uncommitted work comes back after the agent discards it", async () => {
    const project = tempProject({ f: 'committed', hidden: 'committed', '.gitignore': '.env.local\n' })
    symlinkSync('f', project.path('link'))
    project.commit()
    project.git('update-index', '--assume-unchanged', 'hidden')
    project.write({ f: 'work', hidden: 'WORK_WORK', draft: 'work', '.env.local': 'work' })
    const chat = await play({}, [bash('git checkout -q f; git clean -qfx; rm hidden link')], { project })
    await undoTurn(chat)
    expect(['f', 'hidden', 'draft', '.env.local'].map(project.read)).toEqual(['work', 'WORK_WORK', 'work', 'work'])
    expect(readlinkSync(project.path('link'))).toBe('f')
  })

  test('a change that the command also committed is seen', async () => {
    const project = tempProject({ f: 'old', gone: 'here' })
    project.commit()
    const commit =
      'echo new > f; rm gone; touch added; git add -A; git -c user.name=T -c user.email=t@example.com commit -qm x'
    await undoTurn(await play({}, [bash(commit)], { project }))
    expect([project.read('f'), readdirSync(project.root).sort()]).toEqual(['old', ['.git', 'f', 'gone']])
  })

  test('line ends come back as they were on disk, not as git would check them out', async () => {
    const project = tempProject({ '.gitattributes': '* text eol=crlf\n', lf: 'a\nb\n', crlf: 'a\r\nb\r\n' })
    project.commit()
    await undoTurn(await play({}, [bash('rm lf crlf')], { project }))
    expect([project.read('lf'), project.read('crlf')]).toEqual(['a\nb\n', 'a\r\nb\r\n'])
  })
})

test("during a command, a save in the editor is the user's, and any other change is previewed and kept for redo", async () => {
  const project = tempProject({ saved: '1\n2\n3\n', other: 'old' })
  const watchers = new Set()
  const watchUser = (listener) => {
    watchers.add(listener)
    return () => watchers.delete(listener)
  }
  const editor = { watchUser, unsaved: async () => new Map(), diagnostics: () => [] }
  const script = [bash('touch ../started; until [ -e ../go ]; do sleep 0.01; done; echo 4 >> saved'), 'Done.']
  const chat = await startChat({ project, script, workspace: (disk) => ({ ...disk, editor }) })
  const turn = chat.say()
  await until(() => expect(existsSync(project.path('../started'))).toBe(true))
  project.write({ saved: 'mine\n2\n3\n', other: 'by another program' })
  for (const watcher of watchers) watcher(project.path('saved'), 'saved')
  project.write({ '../go': '' })
  await turn
  await until(() => expect(watchers.size).toBe(0))

  const { reversals } = await chat.session.undo.preview(chat.session.undo.lastTurn())
  expect(reversals).toContainEqual(expect.objectContaining({ path: project.path('other'), duringCommand: true }))
  await undoTurn(chat)
  expect([project.read('saved'), project.read('other')]).toEqual(['mine\n2\n3\n', 'old'])
  await chat.session.undo.redo()
  expect(project.read('other')).toBe('by another program')
})

describe('rewinding', () => {
  async function threeTurns() {
    const script = [1, 2, 3].flatMap((n) => [edit(`v${n - 1}`, `v${n}`), `Answer ${n}.`])
    const chat = await startChat({ files: { f: 'v0' }, script: [...script, 'Again.'] })
    for (const n of [1, 2, 3]) await chat.say(`Ask ${n}.`)
    return { chat, undo: chat.session.undo, second: chat.of('user')[1].id }
  }

  test.each([
    ['files', 'v1', 6],
    ['conversation', 'v3', 2],
    ['both', 'v1', 2],
  ])('the %s, and redoing it', async (scope, content, lines) => {
    const { chat, undo, second } = await threeTurns()
    await undo.rewind(second, scope)
    expect([chat.read('f'), transcript(chat).length]).toEqual([content, lines])
    await undo.redo()
    expect([chat.read('f'), transcript(chat).length]).toEqual(['v3', 6])
    await chat.say('Ask 4.')
    expect(chat.requests.at(-1).messages.filter(({ role }) => role === 'user')).toHaveLength(4)
  })

  test('turn by turn goes back one each time, and the model never sees what was taken out', async () => {
    const { chat, undo } = await threeTurns()
    await undoTurn(chat, 'both')
    await undoTurn(chat, 'both')
    await chat.say('Instead.')
    expect(JSON.stringify(chat.requests.at(-1).messages)).not.toMatch(/Ask [23]/)
    expect([chat.read('f'), transcript(chat)]).toEqual(['v1', ['Ask 1.', 'Answer 1.', 'Instead.', 'Again.']])
    // The conversation has moved on, so only the files return.
    await undo.redo()
    expect([chat.read('f'), transcript(chat).length]).toEqual(['v2', 4])
  })

  test('a fork has the history before a message, and leaves the original whole', async () => {
    const { chat, undo, second } = await threeTurns()
    await undo.rewind(second, 'files')
    const fork = await startChat({
      project: chat.project,
      mock: chat.mock,
      resume: chat.store.fork(chat.session.id, second).id,
    })
    await fork.say('Ask it better.')
    expect(
      chat.requests
        .at(-1)
        .messages.filter(({ role }) => role === 'user')
        .map(({ content }) => content),
    ).toEqual(['Ask 1.', 'Ask it better.'])
    expect(
      chat.store
        .list()
        .map(({ title }) => title)
        .sort(),
    ).toEqual(['Ask 1.', 'Ask 1. (fork)'])
    expect(transcript(chat)).toHaveLength(6)
    await fork.session.undo.discard()
    expect(fork.read('f')).toBe('v0')
  })
})

describe('review', () => {
  async function twoHunks() {
    const chat = await play({ f: 'a\nb\nc\n', g: 'old' }, [edit('a', 'A'), edit('c', 'C\nD'), edit('old', 'new', 'g')])
    const { undo } = chat.session
    const hunk = async (index) => {
      const { state, marks } = await undo.review(chat.path('f'))
      return { state, mark: marks[index] }
    }
    return { chat, undo, hunk, f: chat.path('f') }
  }

  test('keeps one hunk and undoes another, after the user has moved them', async () => {
    const { chat, undo, hunk, f } = await twoHunks()
    chat.write({ f: `mine\n${chat.read('f')}` })
    expect((await undo.review(f)).marks).toMatchObject([
      { start: 1, end: 2 },
      { start: 3, end: 5, old: ['c\n'] },
    ])
    await undo.keep(f, await hunk(0))
    await undo.discard(f, await hunk(0))
    expect([chat.read('f'), await undo.review(f)]).toEqual(['mine\nA\nb\nc\n', undefined])
    await undo.redo()
    expect((await undo.review(f)).marks).toHaveLength(1)
  })

  test('is the same whether it was followed all along or is read from the log', async () => {
    const { chat, undo, hunk, f } = await twoHunks()
    const reviews = ({ undo }) => Promise.all(undo.paths().map(async (path) => [path, await undo.review(path)]))
    const turn = (step) => chat.mock.script.push(step, 'Done.') && chat.say()
    for (const act of [
      () => turn(edit('b', 'B')),
      async () => undo.discard(f, await hunk(0)),
      () => undo.redo(),
      () => undo.keep(chat.path('g')),
      () => turn(edit('new', 'newer', 'g')),
      () => undo.rewind(undo.lastTurn(), 'files'),
      async () => undo.keep(f, await hunk(0)),
      () => turn(edit('D', 'E')),
      () => undo.keep(),
    ]) {
      await act()
      const resumed = await startChat({ project: chat, mock: chat.mock, resume: chat.session.id })
      expect(await reviews(chat.session)).toEqual(await reviews(resumed.session))
    }
    expect(chat.of('result').map(({ outcome }) => outcome)).not.toContain('error')
  })

  test('refuses a hunk whose file has changed since it was shown', async () => {
    const { chat, undo, hunk, f } = await twoHunks()
    const shown = await hunk(0)
    chat.write({ f: 'mine\nA\nb\nC\nD\n' })
    expect((await undo.discard(f, shown)).left).toHaveLength(1)
    expect(chat.read('f')).toBe('mine\nA\nb\nC\nD\n')
  })

  test('undoing everything spares what was kept, which a rewind still takes back', async () => {
    const { chat, undo, f } = await twoHunks()
    await undo.keep(f)
    await undo.discard()
    expect([chat.read('f'), chat.read('g')]).toEqual(['A\nb\nC\nD\n', 'old'])
    await undoTurn(chat)
    expect([chat.read('f'), chat.read('g')]).toEqual(['a\nb\nc\n', 'old'])
  })
})
