/** Prints figures as the tables of docs/performance.md, and puts them there when asked to. */
import { readFileSync, writeFileSync } from 'node:fs'
import { availableParallelism, cpus, loadavg, totalmem, type } from 'node:os'

const PAGE = 'docs/performance.md'

/** How often each timing is repeated. */
export const RUNS = 3

export const sum = (values) => values.reduce((total, value) => total + value, 0)

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b)
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2
}

export const whole = (value) => (Math.round(value) || 0).toLocaleString('en-US')
export const ms = (value) => `${Math.abs(value) < 20 ? value.toFixed(1) : whole(value)} ms`
export const percent = (share) => `${(share * 100).toFixed(1)}%`
export const times = (ratio) => `${ratio.toFixed(2)}×`
export const size = (bytes) => (Math.abs(bytes) < 1e6 ? `${whole(bytes / 1e3)} KB` : `${(bytes / 1e6).toFixed(1)} MB`)

/** `name` is that of the table's marker in the page. The first row is the heading. */
export function report(name, [heading, ...rows], footnote = '') {
  const rule = heading.map((_, column) => (column === 0 ? '---' : '--:'))
  const table = [heading, rule, ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')
  const text = `${table}\n\n${footnote}`.trim()
  console.log(`\n${text}\n`)
  if (!process.env.BENCH_WRITE) return
  const page = readFileSync(PAGE, 'utf8')
  const place = new RegExp(`(?<=<!-- figures: ${name} -->\n).*?(?=<!-- end -->)`, 's')
  if (!place.test(page)) throw new Error(`${PAGE} has no place for the table "${name}".`)
  writeFileSync(
    PAGE,
    page.replace(place, () => `${text}\n`),
  )
}

/** The footnote of every timing, which means little without it. */
export const machine = () =>
  `${availableParallelism()} cores of ${cpus()[0].model.trim()}, ${whole(totalmem() / 2 ** 30)} GB, ${type()}, ` +
  `Node ${process.versions.node}, load average ${loadavg()[0].toFixed(1)}.`
