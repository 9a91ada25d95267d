/** The whole of what test/scenarios/faults.test.ts runs a little of. It fails if anything is lost. */
import { expect, test } from 'vitest'
import { kill, soak } from '../support/faults'
import { machine, ms, report, size, whole } from './support/figures'

const [KILLS, STEPS] = [200, 20_000]

test('faults', { timeout: 1_800_000 }, async () => {
  const { quarters, logBytes, background } = await soak(STEPS)
  const growth = (quarters[3].bytes - quarters[0].bytes) / (STEPS * 0.75)
  expect(growth).toBeLessThan(400)
  const chats = await kill(KILLS, 1)
  const having = (check) => chats.filter((entries) => entries.some(check)).length
  report(
    'faults',
    [
      ['Fault', 'Result'],
      ['Kills after which the chat went on, files were whole and undo restored the project', chats.length],
      ['Of those, in the middle of a call', having(({ outcome, callId }) => callId && outcome === 'cancelled')],
      ['Of those, after a summary', having(({ kind }) => kind === 'summary')],
      [`Live memory after each quarter of ${whole(STEPS)} steps`, quarters.map(({ bytes }) => size(bytes)).join(', ')],
      ['Memory kept, and log written, for each step', `${whole(growth)} B, ${whole(logBytes / STEPS)} B`],
      ['Mean step in each quarter', quarters.map((quarter) => ms(quarter.ms / (STEPS / 4))).join(', ')],
      ['Background processes started, all of which ended with the chat', background],
    ],
    machine(),
  )
})
