import { execFile } from 'node:child_process'
import { mkdirSync, symlinkSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { promisify } from 'node:util'

export const exec = promisify(execFile)

/** Lets a project's scripts import the built package by its name. */
export function linkTiller({ base }) {
  mkdirSync(join(base, 'node_modules'))
  symlinkSync(resolve('.'), join(base, 'node_modules/tiller'), 'junction')
}

/** Runs an ES module in a process of its own, which must end by itself and without an error. */
export const runModule = ({ root, env }, code) =>
  exec(process.execPath, ['--input-type=module', '--eval', code], { cwd: root, env })

/** The docs' examples name a local Ollama. */
export const atMock = (code, { baseUrl }) => code.replaceAll('http://localhost:11434/v1', baseUrl)
