/** Workflows in the command palette. */
import { copyFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as vscode from 'vscode'
import { ensureModel } from '../assist/asking'
import type { ChatView } from '../chat-view'
import type { Configuration } from '../configuration'
import { askForPlace } from '../skills/new-skill'
import { askForArguments, pickInvocable } from '../skills/pick-skill'
import template from './template.md'

const TYPES = 'tiller.d.ts'

export type WorkflowActions = Record<'runWorkflow' | 'newWorkflow', () => Promise<void>>

export function workflowActions(
  context: vscode.ExtensionContext,
  configuration: Configuration,
  view: ChatView,
): WorkflowActions {
  return {
    async runWorkflow(): Promise<void> {
      if (!(await ensureModel(configuration))) return
      view.leaveDemo()
      const { workflows, skipped } = await view.active().session.offer()
      const workflow = await pickInvocable(
        workflows,
        skipped.filter(({ path }) => /\.js$/i.test(path)),
        'Run a workflow',
      )
      const argument = workflow && (await askForArguments(workflow))
      if (argument === undefined) return
      await view.submit({ text: `/workflow run ${workflow?.name} ${argument}`.trim() })
      await view.compose()
    },

    /** One that is already there is opened as it is. */
    async newWorkflow(): Promise<void> {
      const place = await askForPlace('New Workflow', 'workflows')
      if (!place) return
      const path = join(place.folder, `${place.name}.js`)
      mkdirSync(place.folder, { recursive: true })
      copyFileSync(context.asAbsolutePath(`dist/workflows/${TYPES}`), join(place.folder, TYPES))
      if (!existsSync(path)) writeFileSync(path, template.replace('NAME', place.name), { flag: 'wx' })
      await vscode.window.showTextDocument(vscode.Uri.file(path), { preview: false })
    },
  }
}
