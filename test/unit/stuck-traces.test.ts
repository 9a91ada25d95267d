import { expect, test } from 'vitest'
import { heldOut, tuning } from '../fixtures/traces'
import { playTrace } from '../fixtures/traces/play'

test.each([...tuning, ...heldOut])('$label: $title', async (trace) => {
  expect(await playTrace(trace)).toBe(trace.label)
})
