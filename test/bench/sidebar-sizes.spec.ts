/** The very large inputs in a real VS Code, with a window for each. */
import { expect, test } from '../e2e/tiller'
import { machine, median, ms, RUNS, report } from './support/figures'
import { CASES, timeRow } from './work/sizes'

const table = []

for (const { fill, sizes, rows } of CASES) {
  const [label, amount] = Object.entries(sizes).at(-1)
  test(label, async ({ workbench, tiller }) => {
    fill({ root: workbench.folder, home: workbench.tillerHome }, amount)
    await tiller.start([], { 'tiller.permissionLevel': 'allowAll' })
    for (const [name, row] of Object.entries(rows)) {
      const times = []
      while (times.length < RUNS) {
        await tiller.message.fill(`${row.prompt ?? 'Go.'} `)
        const converse = async () => {
          await tiller.message.press('Enter')
          await tiller.finished('All done.')
        }
        times.push(await timeRow(tiller, row, converse))
        await workbench.runCommand('Tiller: New Chat')
        await expect(tiller.view.getByLabel('Transcript')).toBeHidden()
      }
      table.push([name, label, ms(median(times))])
    }
  })
}

test.afterAll(() => report('sidebar-sizes', [['In VS Code', 'Input', 'Time'], ...table], machine()))
