// npm runs this when it packs Tiller or installs it from git, both of which need dist/.
import { existsSync } from 'node:fs'

// It also runs after `npm ci`, where whichever script comes next builds anyway. npm 10 packs despite --ignore-scripts.
if (process.env.npm_command !== 'ci' && process.env.npm_config_ignore_scripts !== 'true') {
  if (!existsSync('node_modules/esbuild')) await import('./install.mjs')
  await import('../esbuild.mjs')
}
