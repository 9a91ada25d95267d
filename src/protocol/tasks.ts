import type { Task } from './entries'

export const isFinished = ({ status }: Task): boolean => status === 'done' || status === 'dropped'

/** T1 is at 0, and T1.2 at 1. */
export const depthOf = ({ id }: Task): number => id.split('.').length - 1
