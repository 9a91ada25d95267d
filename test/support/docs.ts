import { readdirSync, readFileSync } from 'node:fs'
import { lexer, walkTokens } from 'marked'

export const PAGES = [
  'README.md',
  ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
]

export function tokensOf(page, ...types) {
  const found = []
  walkTokens(lexer(readFileSync(page, 'utf8')), (token) => void (types.includes(token.type) && found.push(token)))
  return found
}

/** A shell block's commands, each with its comment. */
export const commandsOf = ({ text }) =>
  text
    .replace(/\\\n */g, '')
    .split('\n')
    .map((line) => line.split(/ +# /))
