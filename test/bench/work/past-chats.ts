/** Generates stored chats: reads, edits, searches and test runs, over a vocabulary with a long tail. */
import { callOf, ran, replied, resultOf, said } from '../../support/stored-chats'
import { random } from './random'
import { generateSources } from './sources'
import { noisyRun, quietRun } from './test-runs'

const SYLLABLES = 'ka lo mi ren tus vor pel dan shi qua bre nol fi gat zu wex'.split(' ')
const COMMON = 'the test fails when we update an order so check that file and fix error in result value'.split(' ')
const CHINESE = ['数据库连接超时', '请修复订单金额', '缓存没有更新', '测试仍然失败']
const STEPS_PER_TURN = 20

export function pastChat(seed, steps, root) {
  const rng = random(seed)
  const sources = generateSources(seed % 50).map(({ path, text }) => ({ path, lines: text.split('\n') }))
  // As in real text, a word's frequency falls with its rank. There are 65,536 of them.
  const rare = () =>
    [...Math.floor(2 ** (rng.int(0, 15_999) / 1000)).toString(16)]
      .map((digit) => SYLLABLES[Number.parseInt(digit, 16)])
      .join('')
  const prose = (length) => Array.from({ length }, () => (rng.int(0, 2) ? rng.pick(COMMON) : rare())).join(' ')

  function step(id) {
    const { path, lines } = rng.pick(sources)
    const location = { path: `${root}/${path}`, label: path }
    const code = (length, start = rng.int(0, lines.length - 20)) =>
      lines
        .slice(start, start + length)
        .map((line) => line.replace('options', rare))
        .join('\n')
    const used = (name, args, label, text) => [
      replied(rng.int(0, 1) ? prose(rng.int(5, 40)) : '', [callOf(id, name, args, label)]),
      resultOf(id, text),
    ]
    const kind = rng.int(1, 20)
    if (kind <= 8)
      return used('read_file', { file_path: path }, { action: 'read', subject: path, location }, code(rng.int(20, 200)))
    if (kind <= 13) {
      const args = { file_path: path, old_string: code(4), new_string: code(8) }
      return used('edit_file', args, { action: 'edit', subject: path, location }, `Edited ${path}.`)
    }
    if (kind <= 16)
      return used('grep', { pattern: rare() }, { action: 'search', subject: path }, `${path}\n${code(15)}`)
    if (kind <= 18) return ran('npm test', (rng.int(0, 9) ? quietRun : noisyRun)(rng.int(0, 5000)), id)
    return ran(
      'git log --oneline',
      Array.from({ length: 10 }, () => `${rng.int(2 ** 24, 2 ** 28).toString(16)} ${prose(6)}`).join('\n'),
      id,
    )
  }

  return Array.from({ length: steps }, (_, n) => [
    ...(n % STEPS_PER_TURN === 0 ? said(`${prose(rng.int(8, 60))} ${rng.int(0, 9) ? '' : rng.pick(CHINESE)}`) : []),
    ...step(`call_${n}`),
    ...((n + 1) % STEPS_PER_TURN === 0 ? [replied(prose(80)), { type: 'turn_end', outcome: 'done' }] : []),
  ]).flat()
}
