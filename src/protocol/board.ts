/** The board of an orchestrator's children, for `reduce`, which hands in a copy of the chat. */
import { type Chat, type ChildRow, EMPTY_CHAT } from './chat'
import { type Child, isActive } from './entries'

export function updateRow(chat: Chat, id: string, change: (row: ChildRow) => Partial<ChildRow>): void {
  chat.children = chat.children.map((row) => (row.id === id ? { ...row, ...change(row) } : row))
}

export function placeChild(chat: Chat, child: Child): void {
  const index = chat.children.findIndex(({ id }) => id === child.id)
  const row = { ...child, meter: chat.children[index]?.meter ?? EMPTY_CHAT.meter }
  chat.children = index < 0 ? [...chat.children, row] : chat.children.with(index, row)
  if (!isActive(child)) chat.questions = chat.questions.filter((question) => question.child !== child.id)
}
