import * as vscode from 'vscode'
import type { Workspace } from '../../core/workspace'
import type { Attachment } from '../../protocol/entries'
import type { SkillInfo } from '../../protocol/offer'
import { ensureModel, maySend } from '../assist/asking'
import { isEditable } from '../assist/editors'
import type { ChatView } from '../chat-view'
import type { Configuration } from '../configuration'
import { rangeAttachment } from '../selection'
import { askForArguments, pickInvocable } from './pick-skill'

interface Binding {
  name: string
  arguments?: string
}

/** Runs a skill on the selection, or else the file. Whatever `args` leaves open is asked for. */
export function skillRunner(configuration: Configuration, view: ChatView): (args?: unknown) => Promise<void> {
  return async (args) => {
    const binding = args === undefined ? undefined : readBinding(args)
    const { activeTextEditor: active } = vscode.window
    const editor = active && isEditable(active) ? active : undefined
    if (!(await ensureModel(configuration))) return
    view.leaveDemo()

    const { session, workspace } = view.active()
    const { skills, harnesses, skipped } = await session.offer()
    const skill = binding
      ? named([...harnesses, ...skills], binding.name)
      : await pickInvocable([...skills, ...harnesses], skipped, 'Run a skill on the selection, or else the file')
    if (!skill) return
    const argument = binding?.arguments ?? (await askForArguments(skill))
    if (argument === undefined || (editor && !(await maySend(configuration, editor.document)))) return

    const attachments = editor ? [subjectOf(editor, workspace.roots)] : []
    await view.submit({ text: `/${skill.name} ${argument}`.trim(), attachments })
    await view.compose()
  }
}

function readBinding(args: unknown): Binding {
  const { name, arguments: given }: Record<string, unknown> = typeof args === 'object' ? { ...args } : { name: args }
  if (typeof name === 'string' && (given === undefined || typeof given === 'string')) return { name, arguments: given }
  throw new Error('The "args" of tiller.runSkill must be the name of a skill, or { "name": "…", "arguments": "…" }.')
}

function named(skills: SkillInfo[], given: string): SkillInfo {
  const name = given.trim().toLowerCase().replace(/^\//, '')
  const skill = skills.find((each) => each.name === name)
  if (!skill) throw new Error(`The skill "${name}" is not installed, or a permission rule denies it.`)
  return skill
}

function subjectOf({ document, selection }: vscode.TextEditor, roots: Workspace['roots']): Attachment {
  const everything = document.validateRange(new vscode.Range(0, 0, document.lineCount, 0))
  return rangeAttachment(roots, document, selection.isEmpty ? everything : selection)
}
