import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { MemoryFile } from '../../src/features/memory'

export function memoryOf({ home, base, root }, scope = 'project') {
  const { path } = new MemoryFile(scope, { tillerHome: home, userHome: base, root }).location
  return {
    path,
    read: () => (existsSync(path) ? readFileSync(path, 'utf8') : ''),
    write(content) {
      mkdirSync(dirname(path), { recursive: true })
      writeFileSync(path, content)
    },
  }
}
