/** In a large project, the look after a command is still under way when the next steps come. */
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { call, play } from '../support/chat'
import { tempProject } from '../support/files'

const FILES = { f: 'f0\n', g: 'g0\n' }
const LOOK_MS = 700

const edit = (file_path, old_string, new_string) => call('edit_file', { file_path, old_string, new_string })
const bash = (command) => call('bash', { command })

describe.each(['a repository', 'a plain folder'])('in %s', (kind) => {
  /** Plays the steps, checks that they can all be undone, and gives the changes in the order they were recorded. */
  async function recorded(steps) {
    const project = tempProject(FILES)
    if (kind === 'a repository') project.commit()
    // A nested repository has its files listed at every look, which is where the delay and the size come in.
    project.git('init', '-q', 'nested')
    const more = Array.from({ length: 4000 }, (_, n) => project.path(`nested/${n}`))
    const workspace = (disk) => ({
      ...disk,
      listFiles: (folders) => sleep(LOOK_MS).then(async () => [...(await disk.listFiles(folders)), ...more]),
    })
    const chat = await play({}, steps, { project, workspace })
    const { undo } = chat.session
    expect((await undo.rewind(undo.lastTurn(), 'files')).left).toEqual([])
    expect({ f: chat.read('f'), g: chat.read('g') }).toEqual(FILES)
    return chat.of('changed').flatMap(({ by, files }) => files.map(({ path }) => `${by} ${path.at(-1)}`))
  }

  test("an edit of another file does not wait, and is not taken for either command's work", async () => {
    const steps = [bash('echo more >> g'), edit('f', 'f0', 'f1'), edit('f', 'f1', 'f2'), bash('echo more >> f')]
    expect(await recorded(steps)).toEqual(['edit f', 'edit f', 'command g', 'command f'])
  })

  test('an edit of a file that the command changed waits, even if its size is the same', async () => {
    expect(await recorded([bash('echo f1 > f'), edit('f', 'f1', 'f2')])).toEqual(['command f', 'edit f'])
  })

  test('writing a file that the command deleted waits', async () => {
    const write = call('write_file', { file_path: 'f', content: 'new\n' })
    expect(await recorded([bash('rm f'), write])).toEqual(['command f', 'edit f'])
  })

  test("a new ignore rule cannot hide the command's files", async () => {
    const write = call('write_file', { file_path: '.gitignore', content: 'h\n' })
    expect(await recorded([bash('echo new > h'), write])).toEqual(['command h', 'edit e'])
  })
})
