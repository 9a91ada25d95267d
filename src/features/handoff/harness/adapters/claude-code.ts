/** Claude Code has no sandbox by default, so it is made to ask before every call, and Tiller answers. */
import * as z from 'zod/mini'
import type { Action, Adapter, HarnessEvent } from '../adapter'

/** Those whose effects Tiller can judge. Grep could show a secret file's lines, so searches go through Bash. */
const TOOLS = ['Bash', 'Read', 'Glob', 'Edit', 'Write', 'NotebookEdit']

const SETTINGS = {
  // An `ask` rule outranks both the user's `allow` rules and what Claude Code takes to be harmless.
  permissions: { ask: TOOLS },
  sandbox: { autoAllowBashIfSandboxed: false },
  // A command is judged as starting in the project's folder, and must be over before the files are compared.
  env: { CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: '1', CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1' },
}

const Input = z.record(z.string(), z.unknown())

const Block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('thinking'), thinking: z.string() }),
  z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: Input }),
  z.object({
    type: z.literal('tool_result'),
    tool_use_id: z.string(),
    is_error: z.optional(z.boolean()),
    content: z.catch(z.string(), ''),
  }),
])

const message = z.object({ model: z.optional(z.string()), content: z.array(z.unknown()) })

const Line = z.union([
  z.object({ type: z.enum(['assistant', 'user']), message }),
  z.object({ type: z.literal('system'), subtype: z.literal('init'), session_id: z.string() }),
  z.object({
    type: z.literal('system'),
    subtype: z.literal('api_retry'),
    attempt: z.number(),
    error: z.string(),
    error_status: z.nullish(z.number()),
  }),
  z.object({
    type: z.literal('control_request'),
    request_id: z.string(),
    request: z.object({ tool_use_id: z.string(), tool_name: z.string(), input: Input }),
  }),
  z.object({
    type: z.literal('result'),
    is_error: z.boolean(),
    result: z.optional(z.string()),
    errors: z.optional(z.array(z.string())),
    api_error: z.nullish(z.string()),
    api_error_status: z.nullish(z.number()),
  }),
])

const jsonLine = (value: object): string => `${JSON.stringify(value)}\n`

export const claudeCode: Adapter = {
  name: 'claude-code',
  title: 'Claude Code',
  executable: 'claude',
  install: 'npm install -g @anthropic-ai/claude-code',
  signIn: 'claude auth login',
  warning: "Claude Code will work on this project. Each of its reads, edits and commands goes through Tiller's rules.",

  start: ({ brief, rules, otherFolders, thread }) => ({
    args: [
      ...['--print', '--verbose', '--input-format', 'stream-json', '--output-format', 'stream-json'],
      ...['--permission-mode', 'manual', '--permission-prompt-tool', 'stdio'],
      ...['--tools', TOOLS.join(), '--settings', JSON.stringify(SETTINGS)],
      // Without these it runs a repository's hooks and MCP servers unasked. With them it also skips AGENTS.md.
      ...['--setting-sources', 'user', '--strict-mcp-config'],
      ...otherFolders.flatMap((folder) => ['--add-dir', folder]),
      ...(thread ? ['--resume', thread] : []),
    ],
    input: [
      { type: 'control_request', request_id: 'start', request: { subtype: 'initialize', appendSystemPrompt: rules } },
      // Unless it is marked as composed, an `@path` in the brief attaches that file without a question.
      { type: 'user', message: { role: 'user', content: brief }, client_composed: true },
    ]
      .map(jsonLine)
      .join(''),
    listens: true,
  }),

  read(json): HarnessEvent[] {
    const line = Line.safeParse(json).data
    switch (line?.type) {
      case 'assistant':
      case 'user':
        // It words its own errors as replies, and the result repeats them.
        return line.message.model === '<synthetic>'
          ? []
          : line.message.content.flatMap((block) => readBlock(line.type, block))
      case 'system':
        if (line.subtype === 'init') return [{ type: 'thread', id: line.session_id }]
        // One 401 can be a token that is about to be renewed. After that, retrying only keeps the user waiting.
        return line.error_status === 401 && line.attempt > 1
          ? [{ type: 'end', error: `401, ${line.error}`, unauthorized: true }]
          : [{ type: 'retry', text: `Trying again after an error (${line.error})` }]
      case 'control_request': {
        const { request_id, request } = line
        const reply = (denial?: string): string => {
          const response = denial
            ? { behavior: 'deny', message: denial }
            : { behavior: 'allow', updatedInput: request.input }
          return jsonLine({ type: 'control_response', response: { subtype: 'success', request_id, response } })
        }
        return [
          { type: 'permission', id: request.tool_use_id, action: actionOf(request.tool_name, request.input), reply },
        ]
      }
      case 'result': {
        // Its `subtype` says "success" even when it is not signed in.
        if (!line.is_error) return [{ type: 'end' }]
        const error = line.result || line.errors?.join(' ') || 'It gave no reason.'
        return [
          { type: 'end', error, unauthorized: line.api_error === 'no_credential' || line.api_error_status === 401 },
        ]
      }
      default:
        return []
    }
  },
}

function readBlock(from: 'assistant' | 'user', json: unknown): HarnessEvent[] {
  const block = Block.safeParse(json).data
  switch (block?.type) {
    case 'text':
      return from === 'assistant' ? [{ type: 'text', text: block.text }] : []
    case 'thinking':
      return [{ type: 'reasoning', text: block.thinking }]
    case 'tool_use':
      return [{ type: 'step', id: block.id, action: actionOf(block.name, block.input) }]
    case 'tool_result':
      return [{ type: 'result', id: block.tool_use_id, ok: !block.is_error, output: block.content }]
    default:
      return []
  }
}

function actionOf(tool: string, input: Record<string, unknown>): Action {
  const text = (key: string): string => String(input[key] ?? '')
  switch (tool) {
    case 'Bash':
      return { kind: 'run', command: text('command') }
    case 'Read':
      return { kind: 'read', path: text('file_path') }
    case 'Glob':
      return { kind: 'list', path: text('path'), pattern: text('pattern') }
    case 'Write':
      return { kind: 'write', path: text('file_path'), change: () => text('content') }
    case 'Edit': {
      const method = input.replace_all ? 'replaceAll' : 'replace'
      const change = (before: string): string => before[method](text('old_string'), () => text('new_string'))
      return { kind: 'edit', path: text('file_path'), change }
    }
    case 'NotebookEdit':
      return { kind: 'edit', path: text('notebook_path') }
    default:
      return { kind: 'other', name: tool }
  }
}
