import { expect, test } from 'vitest'
import { afterTuning, heldOut, tuning } from '../fixtures/traces'
import { playTrace } from '../fixtures/traces/play'

test.each([...tuning, ...heldOut, ...afterTuning])('$label: $title', async (trace) => {
  expect(await playTrace(trace)).toBe(trace.label)
})
