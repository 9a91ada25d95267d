import { symlinkSync } from 'node:fs'
import { encode } from 'gpt-tokenizer/encoding/o200k_base'
import { describe, expect, test } from 'vitest'
import { call, play, startChat } from '../support/chat'
import { tempProject } from '../support/files'

const skill = (header, body = 'BODY') => `---\n${header}\n---\n${body}\n`
const sent = (chat) => JSON.stringify(chat.requests.at(-1))
const offered = async (chat) => (await chat.session.offer()).skills.filter(({ origin }) => origin !== 'built-in')

describe.each([
  { setting: 'the default', header: '', settings: {}, model: true, user: true },
  {
    setting: 'disable-model-invocation',
    header: 'disable-model-invocation: true',
    settings: {},
    model: false,
    user: true,
  },
  {
    setting: 'a deny rule in the configuration',
    header: 'permission.skill: allow',
    settings: { permission: { skill: { 'deploy-*': 'deny' } } },
    model: false,
    user: false,
  },
  {
    setting: "a deny rule in the skill's header",
    header: 'permission:\n  skill: deny',
    settings: { permissionLevel: 'allowAll', permission: { skill: 'allow' } },
    model: false,
    user: false,
  },
])('with $setting', ({ header, settings, model, user }) => {
  const files = {
    '.tiller/skills/deploy-staging/SKILL.md': skill(
      `description: Deploy the app to the staging cluster with Helm.\n${header}`,
    ),
  }
  const start = (...script) => startChat({ files, settings, script })
  const afterPlaying = async (step) => play(files, [step], { settings })
  const may = (allowed) => (allowed ? 'can' : 'cannot')

  test(`the model ${may(model)} see it in the catalogue`, async () => {
    expect(sent(await play(files, [], { settings })).includes('deploy-staging')).toBe(model)
  })

  test(`the model ${may(model)} find it by search`, async () => {
    expect(sent(await afterPlaying(call('skill', { query: 'helm cluster' }))).includes('deploy-staging')).toBe(model)
  })

  test(`it ${may(model)} be matched automatically`, async () => {
    const chat = await start('Done.')
    await chat.say('Deploy the app to the staging cluster with Helm')
    expect([sent(chat).includes('BODY'), JSON.stringify(chat.events).includes('deploy-staging')]).toEqual([
      model,
      model,
    ])
  })

  test(`the model ${may(model)} load it, nor a sub-agent do otherwise`, async () => {
    const load = call('skill', { name: 'deploy-staging' })
    const chat = await play(files, [load, call('agent', { task: 'Go.' }), load, 'Did.'], { settings })
    expect([1, 3].map((index) => JSON.stringify(chat.requests[index]).includes('BODY'))).toEqual([model, model])
  })

  test(`the model ${may(model)} be told "did you mean"`, async () => {
    expect((await afterPlaying(call('skill', { name: 'deploy-stagin' }))).results()[0].includes('deploy-staging')).toBe(
      model,
    )
  })

  test(`the user ${may(user)} invoke it by slash, at the start or later`, async () => {
    const chat = await start('Done.', 'Done.')
    expect((await chat.say('/deploy-staging now')).outcome).toBe(user ? 'done' : 'failed')
    const later = await start('Done.')
    await later.say('Please /deploy-staging now')
    expect([JSON.stringify(chat.requests).includes('BODY'), sent(later).includes('BODY')]).toEqual([user, user])
  })

  test(`the user ${may(user)} pick it in the picker and the palette`, async () => {
    expect((await offered(await start())).map(({ name }) => name)).toEqual(user ? ['deploy-staging'] : [])
  })

  test(`the user ${may(user)} be told "did you mean"`, async () => {
    const chat = await start()
    expect((await chat.say('/deploy-stagin')).problem.message).toBe(
      `There is no /deploy-stagin.${user ? ' Did you mean /deploy-staging?' : ''}`,
    )
  })
})

test('a skill under an ask rule is never matched into the chat, and the model must ask for it', async () => {
  const files = {
    '.tiller/skills/deploy/SKILL.md': skill(
      'description: Deploy the app to the staging cluster with Helm.\npermission.skill: ask',
    ),
  }
  const script = [call('skill', { name: 'deploy' }), 'Done.']
  const chat = await startChat({ files, script, answer: () => ({ kind: 'deny' }) })
  await chat.say('Deploy the app to the staging cluster with Helm')
  expect(chat.of('question')[0].question.grants).toEqual([{ kind: 'skill', pattern: 'deploy' }])
  expect(sent(chat)).not.toContain('BODY')
})

test('the project beats the user, who beats the built-ins, and a change is picked up at once', async () => {
  const at = (base, name) => ({ [`${base}/skills/${name}/SKILL.md`]: skill(`description: ${base}`) })
  const chat = await startChat({
    files: {
      ...at('.agents', 'a'),
      ...at('../home', 'a'),
      ...at('../.claude', 'review'),
      ...at('.github', 'b'),
      ...at('../.agents', 'c'),
    },
  })
  chat.write(at('.claude', 'd'))
  expect(
    (await offered(chat)).map(({ name, description, origin }) => `${name} ${description} ${origin}`).sort(),
  ).toEqual([
    ...['a .agents project', 'b .github project', 'c ../.agents user', 'd .claude project', 'review ../.claude user'],
  ])
  chat.write({ '.claude/skills/d/SKILL.md': skill('description: changed') })
  expect(await offered(chat)).toContainEqual(expect.objectContaining({ name: 'd', description: 'changed' }))
})

test.each([
  ['a clean file', skill('name: ship\ndescription: "Deploy: staging first"\nargument-hint: "[a] [b]"')],
  [
    'a BOM and CRLF',
    `\ufeff${skill('name: ship\ndescription: "Deploy: staging first"\nargument-hint: "[a] [b]"').replaceAll('\n', '\r\n')}`,
  ],
  [
    'an unquoted colon and brackets, and no name',
    skill('# Mine\ndescription: Deploy: staging first\nargument-hint: [a] [b]'),
  ],
  ['a folded description', skill('description: >-\n  Deploy:\n  staging first\nargument-hint: [a] [b]')],
  ['other letter case', skill('Name: Ship\nDescription: "Deploy: staging first"\nArgument_Hint: "[a] [b]"')],
])('%s loads', async (_, content) => {
  expect(await offered(await startChat({ files: { '.tiller/skills/ship/skill.md': content } }))).toMatchObject([
    { name: 'ship', description: 'Deploy: staging first', argumentHint: '[a] [b]' },
  ])
})

test('a skill that cannot be loaded is listed with the reason', async () => {
  const project = tempProject({
    '.tiller/skills/a/SKILL.md': '---\nname: a\nBODY',
    '.tiller/skills/b/SKILL.md': skill('name: b', ''),
    '.tiller/skills/c/SKILL.md': skill('disable-model-invocation: maybe'),
    '.tiller/skills/d/other': '',
    '.env': 'SECRET=1',
  })
  symlinkSync(project.path('.env'), project.path('.tiller/skills/d/SKILL.md'))
  const { skipped } = await (await startChat({ project })).session.offer()
  expect(skipped.map(({ reason }) => reason).join()).toMatch(
    /no closing ---.*no instructions.*neither true nor false.*not a Markdown file/,
  )
})

test('several skills in a message each get their arguments, and code and paths are left alone', async () => {
  const files = Object.fromEntries(
    ['one', 'two', 'three'].map((name) => [
      `.tiller/skills/${name}/SKILL.md`,
      skill('description: x', `${name}: $ARGUMENTS!`),
    ]),
  )
  const chat = await startChat({ files, script: ['Done.'] })
  await chat.say('/one a $& b /Two see /three/file and `x /three y`')
  expect(chat.of('user')[0].attachments).toMatchObject([{ label: '/one', kind: 'skill' }, { label: '/two' }])
  expect(sent(chat)).toMatch(/one: a \$& b!.*two: see \/three\/file and `x \/three y`!/)
  expect(sent(chat)).not.toContain('skill \\"three')
})

test("a skill's own files can be read unasked once it is loaded, and it comes back after a summary", async () => {
  const project = tempProject({
    '../home/skills/pdf/SKILL.md': skill('description: x'),
    '../home/skills/pdf/references/api.md': 'API',
  })
  const read = call('read_file', { file_path: `${project.home}/skills/pdf/references/api.md` })
  const script = [read, call('skill', { name: 'pdf' }), read, 'Long. '.repeat(900), 'Summary.', 'Again.']
  const chat = await startChat({ project, script, unattended: true })
  await chat.say()
  expect(chat.of('result').map(({ outcome }) => outcome)).toEqual(['denied', 'ok', 'ok'])
  await chat.say('/compact')
  await chat.say('Go on.')
  expect(sent(chat)).toMatch(/<checkpoint>.*BODY.*references\/api\.md/)
})

test.each([
  ['Fix it, then /commit', true],
  ['Use the /commit skill', true],
  ['POST /commit fails with 403', false],
  ['The /commit endpoint is slow', false],
  ['Do not run /commit yet', false],
  ['The log says:\n> saw /commit twice', false],
])('"%s" invokes a skill: %s', async (text, isInvoked) => {
  const chat = await startChat({ script: ['Done.'] })
  await chat.say(text)
  expect(chat.of('user')[0].attachments?.[0].label).toBe(isInvoked ? '/commit' : undefined)
})

test('a slip in a header never loses a restriction, nor words from a description', async () => {
  const chat = await startChat({
    files: {
      '.tiller/skills/a/SKILL.md': `<!-- Licence -->\n${skill('permission.skill: deny')}`,
      '.tiller/skills/b/SKILL.md': skill('description: x\n  disable-model-invocation: true'),
      '.tiller/skills/c/SKILL.md': skill('permission:\nskill: deny'),
      '.tiller/skills/d/SKILL.md': skill('description: Triage the #support channel\nargument-hint: [file: path]'),
    },
  })
  expect(await offered(chat)).toMatchObject([
    { description: 'Triage the #support channel', argumentHint: '[file: path]' },
  ])
  expect((await chat.session.offer()).skipped).toHaveLength(2)
})

test('every built-in loads, and compose-next only when the user asks', async () => {
  const chat = await play({}, [])
  const { skills, skipped } = await chat.session.offer()
  expect([skills.map(({ name }) => name), skipped]).toEqual([
    ['commit', 'compose-next', 'init', 'review', 'skill-creator'],
    [],
  ])
  expect(sent(chat)).not.toContain('compose-next')
})

test('500 skills add at most 600 tokens to a request, and search still finds the last', async () => {
  const files = Object.fromEntries(
    Array.from({ length: 500 }, (_, n) => [
      `.agents/skills/team-task-${n}/SKILL.md`,
      skill(`description: Handles job${n}x, ${'at some length, '.repeat(20)}`),
    ]),
  )
  const [without, withMany] = [await play({}, []), await play(files, [call('skill', { query: 'job99x' })])]
  const tokens = (chat) => encode(JSON.stringify(chat.requests[0])).length
  expect(tokens(withMany) - tokens(without)).toBeLessThanOrEqual(600)
  expect(tokens(withMany)).toBeLessThanOrEqual(2200)
  expect(withMany.results()[0]).toMatch(/^- team-task-99:/)
})
