import { existsSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { call, startChat } from '../support/chat'
import { tempProject } from '../support/files'

const NAMES = ['a', 'b', 'sub/c']

const change = fc.record({
  by: fc.constantFrom('edit', 'shell', 'user', 'user'),
  name: fc.constantFrom(...NAMES),
  how: fc.constantFrom('insert', 'insert', 'replace', 'extend', 'delete', 'remove'),
  at: fc.nat(20),
})
const scenario = fc.record({
  git: fc.boolean(),
  turns: fc.array(fc.array(change, { minLength: 1, maxLength: 5 }), { minLength: 1, maxLength: 3 }),
  // What the user does after the last turn, after the undo, and after the redo.
  later: fc.array(fc.array(change, { maxLength: 2 }), { minLength: 2, maxLength: 2 }),
  back: fc.nat(2),
})

/** Every line that anyone writes is a new word, and the user's begin with U. */
async function run({ git, turns, later, back }) {
  const project = tempProject({ a: 'U1\nU2\nU3\nU4\n', b: 'U5\r\nU6\r\n' })
  if (git) project.commit()
  const read = (name) => (existsSync(project.path(name)) ? project.read(name) : undefined)
  const usersWords = () => new Set(NAMES.flatMap((name) => read(name)?.match(/U\d+/g) ?? []))
  const snapshot = () => NAMES.map(read)
  let words = 10

  function changed({ by, name, how, at }) {
    const lines =
      read(name)
        ?.split(/(?<=\n)/)
        .filter(Boolean) ?? []
    const index = at % (lines.length + 1)
    const word = `${by === 'user' ? 'U' : 'A'}${words++}${name === 'b' ? '\r\n' : '\n'}`
    if (how === 'extend' && lines[index]) return lines.with(index, `${lines[index].trim()} ${word}`).join('')
    return lines.toSpliced(index, how === 'insert' ? 0 : 1, ...(how === 'delete' ? [] : [word])).join('')
  }
  const byUser = (step) => project.write({ [step.name]: changed({ ...step, by: 'user' }) })

  function byAgent(step) {
    const [file_path, before, after] = [step.name, read(step.name), changed(step)]
    if (step.by === 'edit') return call('edit_file', { file_path, old_string: before ?? '', new_string: after })
    return call('bash', {
      command: step.how === 'remove' ? `rm -f ${file_path}` : `mkdir -p sub; printf '${after}' > ${file_path}`,
    })
  }

  const chat = await startChat({ project })
  const starts = []
  for (const steps of turns) {
    starts.push({ files: snapshot(), words: usersWords(), userTookPart: false })
    const pending = [...steps]
    const next = () => {
      for (; pending[0]?.by === 'user'; pending.shift()) {
        byUser(pending[0])
        for (const start of starts) start.userTookPart = true
      }
      if (pending.length === 0) return 'Done.'
      chat.mock.script.push(next)
      return byAgent(pending.shift())
    }
    chat.mock.script.push(next)
    expect((await chat.say()).outcome).toBe('done')
  }

  const turn = back % turns.length
  const { undo } = chat.session
  for (const step of later[0]) byUser(step)
  const [beforeUndo, hadBeforeUndo] = [snapshot(), usersWords()]
  const undone = await undo.rewind(chat.of('user')[turn].id, 'both')

  expect([...hadBeforeUndo].filter((word) => !usersWords().has(word))).toEqual([])
  if (!starts[turn].userTookPart && later[0].length === 0) expect(snapshot()).toEqual(starts[turn].files)
  if (undone.left.length === 0) {
    const agentsWords = (files) => files.join().match(/A\d+/g) ?? []
    expect(agentsWords(snapshot()).filter((word) => !agentsWords(starts[turn].files).includes(word))).toEqual([])
  }

  const restored = usersWords()
  for (const step of later[1]) byUser(step)
  const typedSince = [...usersWords()].filter((word) => !restored.has(word))
  await undo.redo()
  expect(typedSince.filter((word) => !usersWords().has(word))).toEqual([])
  if (later[1].length === 0) expect(snapshot()).toEqual(beforeUndo)
  await chat.session.close()
}

test("whatever the agent, its commands and the user do in turn, undo and redo lose nothing of the user's", async () => {
  await fc.assert(fc.asyncProperty(scenario, run), { seed: 20270102, numRuns: 100 })
}, 180_000)
