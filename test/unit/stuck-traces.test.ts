import { expect, test } from 'vitest'
import { tuning } from '../fixtures/traces'
import { playTrace } from '../fixtures/traces/play'

test.each(tuning)('$label: $title', async (trace) => {
  expect(await playTrace(trace)).toBe(trace.label)
})
