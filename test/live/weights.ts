/** Fetches the best small model that Hugging Face will serve, as one GGUF file that both servers load. */
import { createWriteStream, existsSync } from 'node:fs'
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { CACHE } from '../../scripts/programs.mjs'
import { runOllama } from './programs'

const CANDIDATES = [
  'Qwen/Qwen3-1.7B',
  'Qwen/Qwen3-0.6B',
  'HuggingFaceTB/SmolLM2-1.7B-Instruct',
  'HuggingFaceTB/SmolLM2-360M-Instruct',
  'HuggingFaceTB/SmolLM2-135M-Instruct',
]
const FOLDER = join(CACHE, 'models')

const ggufPath = (repository: string) => join(FOLDER, `${basename(repository)}.gguf`)

/** The path of the model. One that is already here wins: delete it to look for a better one. */
export async function ensureWeights(): Promise<string> {
  const present = CANDIDATES.map(ggufPath).find((path) => existsSync(path))
  if (present) return present
  await mkdir(FOLDER, { recursive: true })
  const work = await mkdtemp(join(FOLDER, 'partial-'))
  try {
    for (const repository of CANDIDATES) {
      const gguf = await fetchModel(repository, work)
      if (!gguf) continue
      await rename(gguf, ggufPath(repository))
      return ggufPath(repository)
    }
  } finally {
    await rm(work, { recursive: true })
  }
  const remedy = `cp YOUR_MODEL.gguf ${ggufPath(CANDIDATES[0])}`
  throw new Error(`Hugging Face served none of ${CANDIDATES.join(', ')}. Get one as GGUF, then run:\n\n  ${remedy}\n`)
}

/** Q8_0 is used because conda-forge builds llama.cpp without AVX, which makes 4-bit weights five times slower. */
async function fetchModel(repository: string, work: string): Promise<string | undefined> {
  if (!(await download(repository, 'config.json', work))) return undefined
  console.log(`Downloading ${repository} into ${FOLDER}`)
  // Ollama cannot convert Qwen3, but its makers publish a conversion.
  if (repository.startsWith('Qwen/')) return download(`${repository}-GGUF`, `${basename(repository)}-Q8_0.gguf`, work)

  for (const file of ['tokenizer.json', 'tokenizer_config.json', 'special_tokens_map.json', 'model.safetensors']) {
    if (!(await download(repository, file, work))) return undefined
  }
  const ollama = await runOllama(join(work, 'ollama'))
  try {
    await ollama.create('converted', `FROM ${work}`, '--quantize', 'q8_0')
    return /^FROM (.+)$/m.exec(await ollama.command('show', 'converted', '--modelfile'))?.[1]
  } finally {
    await ollama.stop()
  }
}

/** The file's path, or undefined if it is not to be had. */
async function download(repository: string, file: string, folder: string): Promise<string | undefined> {
  const response = await fetch(`https://huggingface.co/${repository}/resolve/main/${file}`).catch(() => undefined)
  if (!response?.ok) return undefined
  await pipeline(response.body, createWriteStream(join(folder, file)))
  return join(folder, file)
}
