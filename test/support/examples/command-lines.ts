/** Each `tiller` line of the docs, run by a real shell on the built command. */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, symlinkSync } from 'node:fs'
import { delimiter, join, resolve } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { shareId } from '../../../src/core/share-api'
import { parseOptions } from '../../../src/share-server/options'
import { edit, read } from '../built-ins'
import { startTerminal } from '../cli'
import { writeFiles } from '../files'
import { exec } from '../library'
import { call, MODEL, startMockModel } from '../mock-model'
import { logInOverHttp, startOidc, WEB_CLIENT } from '../oidc'
import { create, gitProject } from '../orchestrator'
import { newToken } from '../share'
import { team, transcript } from '../team'
import { startSite } from '../web'
import { FINDING, startResearch } from './research'

/** A repository with `tiller` on its PATH, and a model that plays `script`. */
async function stage(script = [], settings = {}) {
  const project = gitProject({ 'a.txt': 'one\n' })
  const mock = await startMockModel(script)
  onTestFinished(mock.close)
  writeFiles(project.home, { 'config.jsonc': JSON.stringify({ baseUrl: mock.baseUrl, model: MODEL, ...settings }) })
  const bin = join(project.base, 'bin')
  mkdirSync(bin)
  symlinkSync(resolve('dist/cli.js'), join(bin, 'tiller'))
  const env = { ...project.env, PATH: bin + delimiter + project.env.PATH }
  /** Rejects unless it exits with 0. */
  function sh(line) {
    const running = exec('sh', ['-c', line], { cwd: project.root, env })
    running.child.stdin.end()
    return running
  }
  return {
    ...{ ...project, env, sh },
    sent: () => transcript(mock.requests.at(-1)),
    /** Runs a line about a chat that these options have begun. */
    async after(options, line) {
      const { stdout } = await sh(`tiller --json ${options}`)
      return sh(line.replace('SESSION_ID', JSON.parse(stdout.split('\n', 1)[0]).sessionId))
    },
  }
}

/** Gives the address that the server announces. */
async function serve(line) {
  const { root, env } = await stage()
  const server = spawn('sh', ['-c', `exec env ${line}`], { cwd: root, env, stdio: ['ignore', 'pipe', 'ignore'] })
  onTestFinished(() => void server.kill('SIGKILL'))
  const [announcement] = await once(server.stdout, 'data')
  return /http\S+/.exec(announcement)[0]
}

const propose = call('tool', { name: 'propose', arguments: { document: '# Limit the rate' } })
const fix = call('bash', { command: 'echo two > a.txt' })

export const TILLER_LINES = [
  [
    /^tiller$/,
    async (line) => {
      const cli = await startTerminal(await stage(['Hello.']), [], {}, ['sh', '-c', `exec ${line}`])
      await cli.shows(/\n>\n/)
      cli.type('Hi\r')
      await cli.shows('Hello.')
    },
  ],
  [/^tiller --help$/, async (line) => expect((await (await stage()).sh(line)).stdout).toContain('Usage:')],
  [/^tiller --demo$/, async (line) => expect((await (await stage()).sh(line)).stderr).toContain('Checks passed')],
  [
    /^tiller -p "[^"]+"$/,
    async (line) => {
      const { sh, sent } = await stage(['It counts.'])
      expect((await sh(line)).stdout).toBe('It counts.\n')
      expect(sent()).toContain(line.split('"')[1])
    },
  ],
  [
    /^tiller -p "[^"]+" --yes$/,
    async (line) => {
      const project = await stage([fix, 'Fixed.'])
      await project.sh(line)
      expect(project.read('a.txt')).toBe('two\n')
    },
  ],
  [
    /^tiller -p "[^"]+" -r SESSION_ID$/,
    async (line) => {
      const { after, sent } = await stage(['Earlier.', 'Added.'])
      expect((await after('-p Begin', line)).stdout).toBe('Added.\n')
      expect(sent()).toContain('Begin\nEarlier.')
    },
  ],
  [
    /^git diff \| tiller /,
    async (line) => {
      const { write, sh, sent } = await stage(['Sound.'])
      write({ 'a.txt': 'two\n' })
      await sh(line)
      expect(sent()).toContain('-one\n+two')
    },
  ],
  [
    /^tiller workflow run deep-research --yes --quick /,
    async (line) => {
      const { parts, settings } = await startResearch()
      const { script, asked } = team(parts)
      // --yes allows the public web. Loopback, which stands in for it, needs a rule.
      const permission = { web: { [new URL(settings.searxngUrl).host]: 'allow' } }
      expect((await (await stage(script, { ...settings, permission })).sh(line)).stdout).toContain(FINDING)
      expect(asked['Look for gaps']).toEqual([])
    },
  ],
  [
    /^tiller --mode plan /,
    async (line) => {
      const project = await stage([fix, propose])
      expect(await project.sh(line)).toMatchObject({
        stdout: '# Limit the rate\n',
        stderr: expect.stringContaining('-p /approve'),
      })
      expect(project.read('a.txt')).toBe('one\n')
    },
  ],
  [
    /^tiller -r SESSION_ID -p \/approve /,
    async (line) => {
      const project = await stage([propose, fix, 'Limited.'])
      await project.after('--mode plan -p Plan', line)
      expect(project.read('a.txt')).toBe('two\n')
    },
  ],
  [
    /^\w+=1 tiller --mode orchestrator /,
    async (line) => {
      const merge = (request) => {
        const [id] = /alpha-\w+/.exec(transcript(request))
        return call('session', { action: 'merge', id })
      }
      // The child's news may come before or after the parent's second step.
      const manage = (request) => {
        const seen = transcript(request)
        return /Merged/.test(seen) || !seen.includes('Made it two.') ? 'Noted.' : merge(request)
      }
      const project = await stage(
        team({
          [line.split('"')[1]]: [create('Alpha'), ...Array(4).fill(manage)],
          Alpha: [read('a.txt'), edit('a.txt', 'one', 'two'), 'Made it two.'],
        }).script,
      )
      await project.sh(line)
      expect(project.read('a.txt')).toBe('two\n')
    },
  ],
  [
    /^tiller export SESSION_ID$/,
    async (line) => expect((await (await stage(['Hello.'])).after('-p Hi', line)).stdout).toMatch(/^# Hi.*Hello\./s),
  ],
  [
    /^tiller export SESSION_ID chat.html$/,
    async (line) => {
      const project = await stage(['Hello.'])
      await project.after('-p Hi', line)
      expect(project.read('chat.html')).toContain('<p>Hello.</p>')
    },
  ],
  [
    /^tiller share-server$/,
    async (line, comment) => {
      // The usual port may be someone else's.
      const url = await serve(`${line} --port 0`)
      expect(await (await fetch(url)).text()).toContain('Tiller share server')
      expect(comment).toContain(url.replace(/\d+$/, parseOptions([], {}).port))
    },
  ],
  [
    /^TILLER_SHARE_CLIENT_SECRET=… tiller share-server /,
    async (line) => {
      const { url, port, close } = await startSite()
      const provider = await startOidc({ webRedirect: `${url}/auth/callback` })
      onTestFinished(provider.close)
      const local = line
        .replace('…', `'${WEB_CLIENT.clientSecret}'`)
        .replaceAll('https://share.example.com', url)
        .replace('https://sso.example.com', provider.issuer)
      expect(local).not.toContain('https:')
      close()
      const token = newToken()
      const id = shareId(token)
      expect(await serve(`${local} --port ${port}`)).toBe(url)
      const views = ['ada@example.com', 'eve@example.org'].map((login) => logInOverHttp(`${url}/s/${id}`, { login }))
      const answers = await Promise.all([
        ...views,
        fetch(`${url}/api/shares/${id}`, { method: 'PUT', headers: { 'share-token': token } }),
      ])
      expect(answers.map(({ status }) => status)).toEqual([404, 403, 401])
    },
  ],
]
