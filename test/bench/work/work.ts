/** A fixed script for a model to play, with what it starts from and what it must lead to. */
export interface Work {
  prompt: string
  files: Record<string, string>
  steps: Step[]
  answer: string
  /** Files as they must be in the end. */
  expected: Record<string, string>
}

export interface Step {
  kind: 'read' | 'edit' | 'grep' | 'command'
  path?: string
  oldText?: string
  newText?: string
  pattern?: string
  command?: string
  /** The strings that a result holds if it is shown in full. */
  evidence?: string[]
}
