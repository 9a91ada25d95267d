// The licences of the packages that are bundled, which must go wherever their code goes.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

/** @param {import('esbuild').Metafile[]} metafiles */
export function notices(metafiles) {
  const inputs = metafiles.flatMap(({ outputs }) => Object.values(outputs)).flatMap(({ inputs }) => Object.keys(inputs))
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []))
  const sections = new Set([...folders].filter((folder) => !folder.startsWith('(disabled)')).map(noticeOf))
  return ['Tiller includes the packages below.', ...[...sections].sort()].join(`\n\n${'-'.repeat(80)}\n\n`)
}

/** @param {string} folder */
function noticeOf(folder) {
  /** @param {string} name */
  const read = (name) => readFileSync(join(folder, name), 'utf8').trim()
  const { name, version, license, author, repository } = JSON.parse(read('package.json'))
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((file) => file.isFile() && /^(licen[cs]e|copying|notice)/i.test(file.name))
    .map((file) => read(file.name))
  if (!license && texts.length === 0) throw new Error(`${name} states no licence, so it cannot be bundled.`)
  const heading = [`${name} ${version}`, license, author?.name ?? author, repository?.url ?? repository]
  return [heading.filter(Boolean).join('\n'), ...texts].join('\n\n')
}
