/** Generates the source files of a small shop. */
import { random } from './random'

export const AREAS = ['billing', 'catalog', 'orders', 'shipping', 'accounts', 'reports', 'search', 'storage']
const ROLES = ['service', 'store', 'rules', 'format', 'queue', 'client', 'cache', 'events']
const VERBS = ['load', 'merge', 'validate', 'resolve', 'collect', 'update', 'build', 'apply', 'select', 'publish']
const NOUNS = ['Invoice', 'Customer', 'Order', 'Parcel', 'Coupon', 'Ledger', 'Product', 'Refund', 'Address', 'Token']
const FIELDS = ['amount', 'status', 'region', 'quantity', 'owner', 'currency', 'priority', 'weight', 'version']
// Every eight consecutive files hold each length once, so seeds differ in content and little in volume.
const LENGTHS = [180, 420, 100, 260, 600, 140, 340, 220]
const FILES_PER_GUARD = 4

function block(rng) {
  const [a, b, n] = [rng.pick(FIELDS), rng.pick(FIELDS), rng.int(2, 500)]
  return rng.pick([
    [`  if (input.${a} === undefined) {`, `    throw new TypeError('${a} is required when ${b} is set')`, '  }'],
    [
      '  for (const item of input.items ?? []) {',
      `    if (item.${a} > ${n}) continue`,
      `    result.push({ id: item.id, ${b}: item.${b} })`,
      '  }',
    ],
    [`  // Older records have no ${a}, so fall back to the ${b}.`, `  options.${a} ??= input.${b} ?? ${n}`],
    [
      '  try {',
      `    await options.store.put(\`${a}:\${input.id}\`, input.${b})`,
      '  } catch (error) {',
      `    options.log.warn('could not save ${a}', { error })`,
      '  }',
    ],
    [`  result.sort((left, right) => left.${a} - right.${a})`, ''],
  ])
}

function sourceFile(rng, index) {
  const [area, role] = [AREAS[index % 8], ROLES[Math.floor(index / 8)]]
  const guard = `check${NOUNS[Math.floor(index / FILES_PER_GUARD) % 10]}${index < 40 ? 'Access' : 'Quota'}`
  const lines = [`// The ${role} module of ${area}.`, `import { ${guard} } from '../guards.js'`, '']
  const limits = []
  for (let n = 1; lines.length < LENGTHS[index % 8] - 20 || lines.length < 100; n++) {
    const name = `${rng.pick(VERBS)}${rng.pick(NOUNS)}${n}`
    const limit = `  const ${name}Limit = ${rng.int(10, 99)}`
    limits.push(limit)
    lines.push(`/** Returns the ${rng.pick(FIELDS)} entries that ${area} needs for one request. */`)
    lines.push(`export async function ${name}(input, options = {}) {`, limit, '  const result = []')
    if (n % 4 === 1) lines.push(`  ${guard}(input, options)`)
    for (let blocks = rng.int(2, 3); blocks > 0; blocks--) lines.push(...block(rng))
    lines.push(`  return result.slice(0, ${name}Limit)`, '}', '')
  }
  return { path: `src/${area}/${role}.js`, text: lines.join('\n'), guard, limits }
}

/** Each file has a `guard` to search for, and `limits`: one line of each function, to edit or to look for. */
export function generateSources(seed) {
  const rng = random(seed)
  return Array.from({ length: AREAS.length * ROLES.length }, (_, index) => sourceFile(rng, index))
}
