/** What waits for the user in a chat: a question, a pause, a plan or a suggestion. Each becomes a menu. */

import type { Chat } from '../../protocol/chat'
import type { Answer, Proposal, Question, StuckEntry, Suggestion } from '../../protocol/entries'
import { revealHidden } from '../../protocol/hidden'
import { stepVerb } from '../../protocol/steps'
import { ANOTHER_APPROACH } from '../../protocol/stuck'
import { rewindTo } from '../../wiring/changes'
import { proposalText } from '../../wiring/driving'
import { columns, wrap } from '../render/layout'
import { renderMarkdown } from '../render/markdown'
import { dim } from '../render/style'
import { indented, renderView } from '../render/views'
import { tellUndoing } from './commands'
import { pickModel } from './connect'
import { heading, type Menu, type Option } from './menus'
import type { Repl } from './repl'

type Action = () => unknown

export interface Decision {
  /** Equal for as long as the same thing waits. */
  key: unknown
  menu(): Promise<Menu<Action>>
  /** Passing on it leaves it waiting, unless it has this. */
  pass?: Action
}

/** The most urgent first. */
export function decisionsOf(repl: Repl, chat: Chat): Decision[] {
  const { questions, stuck, suggestions, work } = chat
  const asked = questions.map((question) => ({
    key: question.id,
    menu: async () => questionMenu(repl, question),
    pass: () => answer(repl, question, { kind: 'deny' }),
  }))
  if (chat.running) return asked
  const { proposal } = work
  const dismiss = (): void => repl.session.send({ type: 'dismiss' })
  return [
    ...asked,
    ...(stuck ? [{ key: stuck, menu: () => handoffMenu(repl, stuck, dismiss), pass: dismiss }] : []),
    ...(proposal && !proposal.approved ? [{ key: proposal.path, menu: async () => proposalMenu(repl, proposal) }] : []),
    ...suggestions.map((each) => ({ key: each, menu: async () => suggestionMenu(repl, each) })),
  ]
}

const answer = ({ session }: Repl, { id }: Question, given: Answer): void =>
  session.send({ type: 'answer', id, answer: given })

const quiet = (text: string): string[] => wrap(revealHidden(text), columns() - 1).map(dim)

function questionMenu(repl: Repl, question: Question): Menu<Action> {
  const reply =
    (given: Answer): Action =>
    () =>
      answer(repl, question, given)
  const origin = question.from ? quiet(`${question.child ? 'From' : 'Sub-agent'}: ${question.from}`) : []
  if (question.kind === 'choice') {
    // Where the choices are numbers, a number that is typed is meant as it stands.
    const isLettered = question.options.some((text) => /^\W*\d/.test(text))
    return {
      lines: [...heading(question.text), ...origin],
      options: question.options.map((text, index) => ({
        ...(isLettered && { word: (index + 10).toString(36), needsWholeWord: true }),
        label: text,
        value: reply({ kind: 'choice', text }),
      })),
      other: { hint: 'or type your own answer', value: (text) => reply({ kind: 'choice', text }) },
    }
  }
  const { label, reason, view, grants = [] } = question
  // A command is shown in full just below.
  const subject = view?.type === 'terminal' ? 'a command' : label.subject
  const rules = grants.map(({ pattern }) => pattern).join(', ')
  const always = {
    word: 'always',
    needsWholeWord: true,
    label: `Always allow in this project: ${rules}`,
    value: reply({ kind: 'allow', grants }),
  }
  return {
    lines: [
      ...heading(`${stepVerb(label, 'waiting')} ${subject}`),
      ...origin,
      ...quiet(reason),
      ...(view ? ['', ...indented(renderView(view)), ''] : []),
    ],
    options: [
      { word: 'yes', label: 'Allow once', value: reply({ kind: 'allow' }) },
      ...(rules ? [always] : []),
      { word: 'no', label: 'Deny', value: reply({ kind: 'deny' }) },
    ],
    other: { hint: 'or type a reason to deny it', value: (why) => reply({ kind: 'deny', reason: why }) },
  }
}

async function handoffMenu(repl: Repl, { brief, loopStart }: StuckEntry, dismiss: Action): Promise<Menu<Action>> {
  const { session } = repl
  const carryOn =
    (hint = ''): Action =>
    () =>
      repl.say(`${ANOTHER_APPROACH} ${hint}`.trim())
  const handOffs = (await session.offer()).harnesses.map(({ name, title }) => ({
    label: `Hand off to ${title}`,
    value: () => repl.say(`/${name} ${brief}`),
  }))
  const rewind = (to: string): Option<Action> => ({
    label: 'Rewind to before the loop',
    value: async () => tellUndoing(repl, await rewindTo(session.undo, to, 'Went back to before the loop')),
  })
  return {
    lines: heading('How should the work go on?'),
    options: [
      ...handOffs,
      { label: 'Continue differently', value: carryOn() },
      ...(loopStart ? [rewind(loopStart)] : []),
      { label: 'Switch model', value: async () => (await pickModel(repl)) && session.send({ type: 'retry' }) },
      { label: 'Stop here', value: dismiss },
    ],
    other: { hint: 'or type a hint to continue with', value: carryOn },
  }
}

function proposalMenu(repl: Repl, proposal: Proposal): Menu<Action> {
  const { noun, path } = proposal
  return {
    lines: [
      ...renderMarkdown(proposalText(proposal)),
      ...heading(`Carry out this ${noun}?`),
      dim(`Your edits count: ${revealHidden(path)}`),
    ],
    options: [
      { word: 'yes', label: 'Approve', value: () => repl.say('/approve') },
      { word: 'no', label: 'Not now. /approve does it later', value: () => undefined },
    ],
    other: { hint: 'or type what to change', value: (text) => () => repl.submit(text), isMessage: true },
  }
}

function suggestionMenu(repl: Repl, { id, title, diff }: Suggestion): Menu<Action> {
  return {
    lines: [...heading(title), ...quiet(diff.location.path), '', ...indented(renderView(diff)), ''],
    options: [
      { word: 'yes', label: 'Accept', value: () => repl.say(`/accept ${id}`) },
      { word: 'no', label: 'Reject', value: () => repl.say(`/reject ${id}`) },
    ],
    other: {
      hint: 'or type a message, and leave this waiting',
      value: (text) => () => repl.submit(text),
      isMessage: true,
    },
  }
}
