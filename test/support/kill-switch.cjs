// Preloaded into the command. It counts each change to the disk and each process started, and at the one numbered
// KILL_AT sends itself SIGKILL: just before it, half way through it, just after it, or a few milliseconds later.
const children = require('node:child_process')
const fs = require('node:fs')

const { KILL_AT, KILL_HOW } = process.env
const die = () => process.kill(process.pid, 'SIGKILL')
let [count, depth] = [0, 0]

function watch(module, name) {
  const original = module[name]
  module[name] = (...args) => {
    const how = depth === 0 && ++count === Number(KILL_AT) ? KILL_HOW : undefined
    if (how === 'before') die()
    if (how === 'during' && name.endsWith('FileSync')) args[1] = Buffer.from(args[1]).subarray(0, args[1].length >> 1)
    depth++
    try {
      return original(...args)
    } finally {
      depth--
      if (how === 'later') setTimeout(die, count % 20)
      else if (how) die()
    }
  }
}

for (const name of ['appendFileSync', 'writeFileSync', 'renameSync', 'rmSync']) watch(fs, name)
watch(children, 'spawn')
process.on('exit', () => fs.writeSync(2, `\nMoments: ${count}\n`))
