/** Steps that cost next to nothing themselves, so that their time is the agent's own. */
import { generateSources } from './sources'
import type { Step, Work } from './work'

const LOG = 'log.txt'

/** `read` moves on to the next file, which `edit` and `append` then change. `log` changes another, and `echo` none. */
export type Chore = 'read' | 'edit' | 'append' | 'log' | 'echo'

export const rounds = (length: number): Chore[] =>
  Array.from({ length }, (_, index) => (['read', 'edit', 'log'] as const)[index % 3])

export function chores(list: Chore[], sources = generateSources(1)): Work {
  const files = { [LOG]: '', ...Object.fromEntries(sources.map(({ path, text }) => [path, `// Step 0.\n${text}`])) }
  const expected = { ...files }
  let reads = 0
  let path = sources[0].path

  const append = (target, line): Step => {
    expected[target] += `${line}\n`
    return { kind: 'command', command: `echo '${line}' >> ${target}` }
  }
  const builders: Record<Chore, (mark: string) => Step> = {
    read() {
      path = sources[reads++ % sources.length].path
      return { kind: 'read', path, evidence: [expected[path].split('\n', 1)[0]] }
    },
    edit(mark) {
      const [oldText] = expected[path].split('\n', 1)
      expected[path] = expected[path].replace(oldText, mark)
      return { kind: 'edit', path, oldText, newText: mark }
    },
    append: (mark) => append(path, mark),
    log: (mark) => append(LOG, mark),
    echo: (mark) => ({ kind: 'command', command: `echo '${mark}'`, evidence: [mark] }),
  }
  const steps = list.map((chore, index) => builders[chore](`// Step ${index + 1}.`))
  return { prompt: 'Do the chores.', files, steps, answer: `All ${list.length} chores are done.`, expected }
}
