/** The local time, as 2026-03-31 14:05. */
export const minuteOf = (time: number): string => new Date(time).toLocaleString('sv').slice(0, 16)
