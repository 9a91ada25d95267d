/** What the tests of the built-in workflows share. */
import { resolve } from 'node:path'
import { launchWith } from '../../src/node/launch'
import { throughLauncher } from '../../src/node/launch/through-launcher'
import { call } from './chat'
import { tempProject } from './files'
import { sendJson } from './mock-model'
import { workflowChat } from './workflow'

export const write = (file_path, content) => call('write_file', { file_path, content })
export const edit = (file_path, old_string, new_string) => call('edit_file', { file_path, old_string, new_string })
export const read = (file_path) => call('read_file', { file_path })
export const json = JSON.stringify
/** A request that the provider rejects, which fails that agent alone. */
export const crash = (_, response) => void sendJson(response, 400, { error: { message: 'No.' } })

/** A run starts git hundreds of times, which is slow from a process of this size. The extension does the same. */
const launcher = throughLauncher(resolve('dist/launcher.js'))

/** A chat in a repository of these files. `choices` answer the workflow's questions in turn, and commands are allowed. */
export async function chatInGit(files, parts, { choices = [], ...options } = {}) {
  launchWith(launcher)
  const project = tempProject(files)
  project.commit()
  function answer({ kind }) {
    if (kind !== 'choice') return { kind: 'allow' }
    return choices.length > 0 ? { kind, text: choices.shift() } : { kind: 'deny' }
  }
  const chat = await workflowChat(parts, { project, answer, ...options })
  const branches = () => chat.git('for-each-ref', '--format=%(refname:short)', 'refs/heads/tiller').match(/\S+/g) ?? []
  const isUntouched = () => chat.git('status', '--porcelain') + chat.git('log', '--format=%s') === 'Commit\n'
  const worktree = (name) =>
    new RegExp(`^worktree (.*-${name}-\\w+)$`, 'm').exec(chat.git('worktree', 'list', '--porcelain'))[1]
  return { ...chat, worktree, branches, isUntouched }
}
