/** The thread that a script runs in, so that no loop of its can hold up the editor. It is a bundle of its own. */
import { parentPort, workerData } from 'node:worker_threads'
import variant from '@jitl/quickjs-singlefile-cjs-release-sync'
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSHandle } from 'quickjs-emscripten-core'
import { asMarkdown, clip, formatSize } from '../../../core/text'
import { kit } from './kit'
import type { Answer, Call, LIMITS, Progress, Start } from './messages'
import { prelude } from './prelude'

const PAGE_BYTES = 65_536
const STACK_BYTES = 256_000
const NAME = 'workflow.js'
const LINE = /workflow\.js:(\d+)/

declare const WebAssembly: { Memory: new (pages: { initial: number; maximum: number }) => never }

/** On the same lines as it was written, so that errors name the right one. */
const asFunction = (source: string): string =>
  `(async () => {'use strict';${source.replace(/^([ \t]*)export(?=\s+const\s+meta\b)/m, '$1')}\n})()`

async function main({ script, args, seed, limits }: Start & { limits: typeof LIMITS }): Promise<void> {
  // QuickJS cannot count its own allocations in WebAssembly, so the memory that it lives in has the limit.
  const wasmMemory = new WebAssembly.Memory({ initial: 256, maximum: 256 + limits.memoryBytes / PAGE_BYTES })
  const runtime = (await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory }))).newRuntime()
  runtime.setMaxStackSize(STACK_BYTES)
  const vm = runtime.newContext()
  const calls: Call[] = []
  let [made, spentMs, since] = [0, 0, 0]
  let [sent, sentBefore] = [0, 0]
  let exceeded: string | undefined
  let result: QuickJSHandle | undefined

  runtime.setInterruptHandler(() => {
    const ms = performance.now() - since
    if (ms > limits.stretchMs)
      exceeded ??= `It computed for ${limits.stretchMs / 1000} s without a pause. Is there an endless loop?`
    if (spentMs + ms > limits.totalMs) exceeded ??= `It computed for ${limits.totalMs / 1000} s in all.`
    return exceeded !== undefined
  })

  function describe(handle: QuickJSHandle): string {
    const thrown = vm.dump(handle)
    const { name = 'Error', message = JSON.stringify(thrown), stack = '' } = thrown ?? {}
    const found = LINE.exec(stack)?.[1] ?? thrown?.lineNumber
    // A loop with nothing in it has no line of its own, and is said to be on the first.
    const line = exceeded && found === '1' ? undefined : found
    const isFull = thrown === null || thrown === '' || /out of memory|string too long/.test(message)
    const problem = isFull ? `It needed more than ${formatSize(limits.memoryBytes)} of memory.` : message
    // What a built-in throws on purpose is meant for the user, who has no use for its line.
    if (script.origin === 'built-in' && name === 'Error' && !isFull && !exceeded) return problem
    return `${script.path}${line ? `:${line}` : ''}: ${exceeded ?? (name === 'Error' || isFull ? problem : `${name}: ${problem}`)}`
  }

  function maySend(json: string): boolean {
    sent += Buffer.byteLength(json)
    if (sent - sentBefore > limits.stretchBytes)
      exceeded ??= `It sent over ${formatSize(limits.stretchBytes)} without a pause. Is there an endless loop?`
    if (sent > limits.totalBytes) exceeded ??= `It sent over ${formatSize(limits.totalBytes)} in all.`
    return exceeded === undefined
  }

  /** `act` gives what was thrown, if anything was. */
  function advance(act: () => QuickJSHandle | undefined): void {
    since = performance.now()
    sentBefore = sent
    let thrown = act()
    while (!thrown && !exceeded && runtime.hasPendingJob()) thrown = runtime.executePendingJobs(1000).error
    const state = result && vm.getPromiseState(result)
    if (state?.type === 'rejected') thrown ??= state.error
    spentMs += performance.now() - since
    const returned = state?.type === 'fulfilled' ? { value: vm.dump(state.value) } : undefined
    if (returned) maySend(JSON.stringify(returned))
    const error = thrown ? clip(describe(thrown), 4000) : exceeded && `${script.path}: ${exceeded}`
    const end = error ? { error } : returned
    parentPort?.postMessage({ calls: calls.splice(0), end } satisfies Progress)
  }

  const post = vm.newFunction('post', (handle) => {
    if (++made > limits.calls) exceeded ??= `It made over ${limits.calls} calls. Is there an endless loop?`
    if (exceeded) return
    const json = vm.getString(handle)
    if (maySend(json)) return void calls.push(JSON.parse(json))
    // QuickJS checks for an interrupt only every few thousand steps, and each of these is long.
    parentPort?.postMessage({ calls: [], end: { error: `${script.path}: ${exceeded}` } } satisfies Progress)
  })
  since = performance.now()
  vm.evalCode(`globalThis.kit = (${kit})(${asMarkdown})`, 'tiller').unwrap().dispose()
  const given = [post, vm.newString(JSON.stringify(args)), vm.newNumber(seed)]
  const answer = vm.callFunction(vm.evalCode(`(${prelude})`, 'tiller').unwrap(), vm.undefined, given).unwrap()

  parentPort?.on('message', (message: Answer) =>
    advance(() =>
      vm.newString(JSON.stringify(message)).consume((json) => vm.callFunction(answer, vm.undefined, json).error),
    ),
  )
  advance(() => {
    const started = vm.evalCode(asFunction(script.source), NAME, { type: 'global' })
    if (!started.error) result = started.value
    return started.error
  })
}

void main(workerData)
