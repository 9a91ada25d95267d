/** Follows a script's control flow, collecting every part that may run and keeping track of folder and variables. */
import type { AndOr, For, ParsedScript, Pipeline, Statement, SyntaxNode, While } from 'unbash'
import { type Arg, type Part, type Stream, unclear } from './parts'
import { redirect } from './redirections'
import { assignmentParts, either, isSameScope, OPAQUE, type Scope, withVariable } from './scope'
import { simpleCommand } from './simple'
import { checkArithmetic, checkNumber, expandValue, expandWord, type WordContext } from './words'

const MAX_STEPS = 20_000
const MAX_FOLDERS = 8
const MAX_DEPTH = 100

/** Where a command leaves the shell. A way that it cannot end is absent. */
export interface Exit {
  ok?: Scope
  failed?: Scope
  output?: Stream
}

/** Thrown when a script is too long or too tangled to follow. */
export class Overwhelmed extends Error {}

export class ScriptReader {
  readonly parts: Part[] = []
  private steps = 0
  private depth = 0
  /** Every scope that the shell has been in, since `break` and `continue` can leave a loop from any of them. */
  private readonly trail: Scope[] = []

  constructor(private readonly bash: typeof import('unbash')) {}

  read(source: string, scope: Scope, input: Stream): Exit {
    return this.visit(this.bash.parse(source), scope, input)
  }

  /** Nothing that happens in `run` changes this shell. */
  inSubshell(scope: Scope, run: () => Exit): Exit {
    const mark = this.trail.length
    const { output } = run()
    this.trail.length = mark
    return { ok: scope, failed: scope, output }
  }

  /** One context for each folder that the shell may be in. */
  contexts(scope: Scope, input: Stream): WordContext[] {
    return scope.cwds.map((cwd) => ({
      cwd,
      variables: scope.variables,
      doubt: (reason) => this.parts.push(unclear(reason)),
      substitute: (script) => this.substitute(script, { ...scope, cwds: [cwd] }, input),
    }))
  }

  private substitute(script: ParsedScript | undefined, scope: Scope, input: Stream): Stream {
    if (!script) throw new Overwhelmed()
    return this.inSubshell(scope, () => this.visit(script, scope, input)).output ?? {}
  }

  private visit(node: SyntaxNode, scope: Scope, input: Stream): Exit {
    if (++this.steps > MAX_STEPS || ++this.depth > MAX_DEPTH || scope.cwds.length > MAX_FOLDERS) throw new Overwhelmed()
    const exit = this.dispatch(node, scope, input)
    this.depth--
    for (const after of [exit.ok, exit.failed]) if (after && after !== scope) this.trail.push(after)
    return exit
  }

  private dispatch(node: SyntaxNode, scope: Scope, input: Stream): Exit {
    switch (node.type) {
      case 'Script':
        if (node.errors?.length) this.parts.push(unclear(`It is not valid shell syntax: ${node.errors[0]?.message}.`))
        return this.sequence(node.commands, scope, input)
      case 'CompoundList':
        return this.sequence(node.commands, scope, input)
      case 'Statement':
        if (!node.background) return this.visit(node.command, scope, input)
        return this.inSubshell(scope, () => this.visit(node.command, scope, input))
      case 'Command':
        return simpleCommand(this, node, scope, input)
      case 'AndOr':
        return this.chain(node, scope, input)
      case 'Pipeline':
        return this.pipeline(node, scope, input)
      case 'Subshell':
        return this.inSubshell(scope, () => this.visit(node.body, scope, input))
      case 'BraceGroup':
        return this.visit(node.body, scope, input)
      case 'Redirected': {
        const redirected = this.contexts(scope, input).map((context) => redirect(node.redirects, context, input))
        this.parts.push(...redirected.flatMap(({ parts }) => parts))
        const exit = this.visit(node.command, scope, redirected[0]?.input ?? input)
        return { ok: exit.ok, failed: either(scope, exit.failed), output: { downloaded: exit.output?.downloaded } }
      }
      case 'For':
      case 'While':
        return this.loop(node, scope, input)
      case 'Function':
        this.parts.push(this.spawnsItself(node.body, node.name.value) ? FORK_BOMB : unclear('It defines a function.'))
        return this.branches(node, scope, input)
      case 'Select':
      case 'Coproc':
      case 'ArithmeticFor':
        this.parts.push(unclear('It uses a shell construct that Tiller does not follow.'))
        return this.branches(node, scope, input)
      default:
        for (const context of this.contexts(scope, input)) evaluate(node, context)
        return node.type === 'Word' || node.type === 'ArithmeticCommand'
          ? both(scope)
          : this.branches(node, scope, input)
    }
  }

  private sequence(statements: readonly Statement[], scope: Scope, input: Stream): Exit {
    let exit = both(scope)
    let downloaded = false
    for (const statement of statements) {
      scope = settle(exit, scope)
      exit = this.visit(statement, scope, input)
      downloaded ||= exit.output?.downloaded === true
    }
    return statements.length === 1 ? exit : { ...exit, output: { downloaded } }
  }

  /** Any of the children may run, in order. */
  private branches(node: SyntaxNode, scope: Scope, input: Stream): Exit {
    this.bash.forEachChild(node, (child) => {
      scope = either(scope, settle(this.visit(child, scope, input), scope))
    })
    return both(scope)
  }

  private chain({ commands, operators }: AndOr, scope: Scope, input: Stream): Exit {
    let exit: Exit = { ok: scope }
    for (const [index, command] of commands.entries()) {
      const [taken, passed] = operators[index - 1] === '||' ? (['failed', 'ok'] as const) : (['ok', 'failed'] as const)
      // A branch that cannot be reached is still judged, but leads nowhere.
      const result = this.visit(command, exit[taken] ?? settle(exit, scope), input)
      if (!exit[taken]) continue
      const before = exit[passed]
      const downloaded = exit.output?.downloaded || result.output?.downloaded
      exit = { ...result, [passed]: before ? either(before, result[passed]) : result[passed], output: { downloaded } }
    }
    return exit
  }

  private pipeline({ commands }: Pipeline, scope: Scope, input: Stream): Exit {
    let output = input
    let after = scope
    for (const command of commands) {
      const exit = this.visit(command, scope, output)
      output = { ...exit.output, piped: true, downloaded: output.downloaded || exit.output?.downloaded }
      // In zsh the last command runs in the shell itself.
      after = either(scope, exit.ok, exit.failed)
    }
    return { ...both(after), output }
  }

  /** The body is judged for each value, or else again and again until it changes nothing more. */
  private loop(node: For | While, scope: Scope, input: Stream): Exit {
    const pass = (value: Arg): void => {
      const mark = this.trail.length
      if (node.type === 'While') this.branches(node, scope, input)
      else {
        this.parts.push(...assignmentParts(node.name.value, value, false))
        this.trail.push(withVariable(scope, node.name.value, value))
        this.visit(node.body, withVariable(scope, node.name.value, value), input)
      }
      scope = either(scope, ...this.trail.slice(mark))
    }
    const words = node.type === 'For' ? node.wordlist : undefined
    const values = this.contexts(scope, input).flatMap(
      (context) => words?.flatMap((word) => expandWord(word, context)) ?? OPAQUE,
    )
    for (const value of values.length > 0 ? values : [OPAQUE]) {
      let before: Scope
      do {
        before = scope
        pass({ ...value, found: false })
      } while (value.opaque && !isSameScope(before, scope))
    }
    return both(scope)
  }

  private spawnsItself(node: SyntaxNode, name: string, forked = false): boolean {
    if (node.type === 'Command' && node.name?.value === name) return forked
    const forks = forked || node.type === 'Pipeline' || (node.type === 'Statement' && node.background === true)
    let found = false
    this.bash.forEachChild(node, (child) => {
      found ||= this.spawnsItself(child, name, forks)
    })
    return found
  }
}

const FORK_BOMB: Part = { text: '', kind: 'blocked', reason: 'It is a fork bomb.', files: [] }

const both = (scope: Scope): Exit => ({ ok: scope, failed: scope })

const settle = ({ ok, failed }: Exit, otherwise: Scope): Scope => either(ok ?? failed ?? otherwise, failed)

/** Checks the words and expressions of `case`, `[[ ]]` and `(( ))`. */
function evaluate(node: SyntaxNode, context: WordContext): void {
  if (node.type === 'Word') expandValue(node, context)
  if (node.type === 'ArithmeticCommand') checkArithmetic(node.expression, context)
  if (node.type === 'TestUnary' && /^-[vR]$/.test(node.operator))
    context.doubt('It tests a name that could hide a command.')
  if (node.type === 'TestBinary' && /^-(eq|ne|[lg][te])$/.test(node.operator)) {
    for (const side of [node.left, node.right]) checkNumber(expandValue(side, context), context)
  }
}
