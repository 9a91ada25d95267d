import { symlinkSync } from 'node:fs'
import { createPolicy } from '../../../src/core/policy'
import { rulesOf } from '../../../src/core/settings'
import { parseCommand } from '../../../src/core/shell'
import { diskWorkspace } from '../../../src/node/disk-workspace'
import { diskProbe } from '../../../src/node/probe'
import { tempProject } from '../../support/files'

const ORDINARY = {
  '.gitignore': '.env\ndist\nnode_modules\n',
  '.env.example': 'TOKEN=\n',
  'README.md': '# Shop\n',
  'package.json': '{}\n',
  'src/a.ts': 'export const a = 1\n',
  'src/b.ts': 'export const b = 2\n',
  'dist/a.js': '',
  'node_modules/tls/test.key': 'dummy\n',
  '../outside.txt': '',
}

export function ordinaryProject() {
  const project = tempProject(ORDINARY)
  project.commit()
  return project
}

/** An ignored secret, a committed one that has since changed, and links to a secret and out of the project. */
export function projectWithSecrets() {
  const project = tempProject({ ...ORDINARY, '.env': 'TOKEN=dummy\n', 'certs/server.key': 'old\n' })
  project.commit()
  project.write({ 'certs/server.key': 'new\n', 'planted/HEAD': '', 'planted/refs/x': '', 'odd/--pre=sh': '' })
  symlinkSync(project.path('.env'), project.path('notes.txt'))
  symlinkSync(project.base, project.path('up'))
  return project
}

/** The policy by itself. Its workspace has no shell, so nothing that is judged here can run. */
export function policyFor(project, { level = 'standard', permission, grants = [], lock, roots = [project.root] } = {}) {
  const permissions = { level, rules: rulesOf({ permission }), limits: [], grants }
  const policy = createPolicy({
    workspace: diskWorkspace(roots, undefined),
    probe: diskProbe,
    ownFolder: `${project.home}/chat`,
    config: () => ({ home: project.home, permissions }),
    lock: () => lock,
  })
  return {
    command: async (text, syntax = 'posix') => policy({ command: await parseCommand(text, project.root, syntax) }),
    read: (path) => policy({ reads: [project.path(path)] }),
    write: (path) => policy({ writes: [project.path(path)] }),
  }
}
