// `npm run generate` rewrites these files from their sources.
import { readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import * as z from 'zod/mini'
import { Settings, UncheckedServer } from '../../src/core/settings'
import { Entry } from '../../src/features/mcp/client/entry'

const override = ({ zodSchema, jsonSchema }) => {
  if (zodSchema === UncheckedServer) Object.assign(jsonSchema, toJsonSchema(Entry), { $schema: undefined })
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum
}
const toJsonSchema = (schema) => z.toJSONSchema(schema, { target: 'draft-7', io: 'input', override })
const schema = toJsonSchema(Settings)
// Each experiment is a checkbox of its own.
const settings = Object.entries(schema.properties).flatMap(([name, setting]) =>
  name === 'experimental'
    ? Object.entries(setting.properties).map(([inner, each]) => [`${name}.${inner}`, each])
    : [[name, setting]],
)
const json = (value) => `${JSON.stringify(value, null, 2)}\n`

test('the VS Code settings match the schema', async () => {
  const manifest = JSON.parse(readFileSync('package.json', 'utf8'))
  manifest.contributes.configuration.properties = Object.fromEntries(
    settings.map(([name, { description, type, format: _, ...rest }], order) => {
      // The settings editor would otherwise show 0 for a number that is not set.
      const unset = /number|integer/.test(type) && rest.default === undefined
      const typed = unset ? { type: [type, 'null'], default: null } : { type }
      return [`tiller.${name}`, { order, markdownDescription: description, ...typed, ...rest }]
    }),
  )
  await expect(json(manifest)).toMatchFileSnapshot('../../package.json')
})

test('the JSON Schema matches the schema', async () => {
  await expect(json({ ...schema, allowComments: true, allowTrailingCommas: true })).toMatchFileSnapshot(
    '../../media/config.schema.json',
  )
})

test('the index of the built-in workflows matches their scripts', async () => {
  const scripts = readdirSync('media/workflows').filter((name) => name.endsWith('.js'))
  // A script starts with its `meta`, which is a module by itself.
  const metas = scripts.sort().map(async (name) => {
    const [start] = readFileSync(`media/workflows/${name}`, 'utf8').split(/(?<=^\})/m)
    const { meta } = await import(`data:text/javascript,${encodeURIComponent(start)}`)
    expect(`${meta.name}.js`).toBe(name)
    return meta
  })
  await expect(json(await Promise.all(metas))).toMatchFileSnapshot('../../media/workflows/index.json')
})

test('the reference page matches the schema', async () => {
  const rows = settings.map(([name, setting]) => {
    const type = setting.enum?.map((choice) => `\`${choice}\``).join(', ') ?? setting.type
    const fallback = setting.default === undefined ? '' : `\`${setting.default}\``
    return `| \`${name}\` | ${type} | ${fallback} | ${setting.description} |\n`
  })
  const page = readFileSync('docs/settings.md', 'utf8').replace(
    /(\| Setting \| Type .*\n.*\n)(\|.*\n)*/,
    (_, heading) => heading + rows.join(''),
  )
  await expect(page).toMatchFileSnapshot('../../docs/settings.md')
})
