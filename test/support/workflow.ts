import { startChat } from './chat'
import { tempProject } from './files'
import { team } from './team'

/** A chat whose model plays each agent by a word in its prompt. `run` sends a message, and gives how that ended. */
export async function workflowChat(parts = {}, options = {}) {
  const { script, asked } = team(parts)
  const chat = await startChat({ script, ...options })
  async function run(message) {
    const reports = chat.of('report').length
    const { outcome, problem } = await chat.say(message)
    return { outcome, error: problem?.message, report: chat.of('report')[reports]?.text }
  }
  return { ...chat, asked, run }
}

export const META = "export const meta = { name: 'job', description: 'Does a job' }\n"

/** A project with the workflow `/job`. Its body starts on line 2. */
export const withJob = (body, files = {}) => tempProject({ '.tiller/workflows/job.js': META + body, ...files })
