import { startChat } from './chat'
import { tempProject } from './files'
import { team, transcript } from './team'

export const create = (...tasks) => ({
  calls: tasks.map((task) => ({ name: 'session', args: { action: 'create', ...(task.task ? task : { task }) } })),
})

/** A step that acts on the children with these titles, whose ids it reads from the request. */
export const act =
  (action, titles, more = {}) =>
  (request) => ({
    calls: titles.map((title) => {
      const [, id] = new RegExp(`Started (${title.toLowerCase()}-\\w+)`).exec(transcript(request))
      return { name: 'session', args: { action, id, ...more } }
    }),
  })

export function gitProject(files = { 'a.txt': 'a\n' }) {
  const project = tempProject(files)
  project.commit()
  return project
}

/** The parent's script is the part named `Manage`. */
export async function orchestrate(parts, { project = gitProject(), settings, ...options } = {}) {
  const { script, asked } = team(parts)
  const chat = await startChat({
    ...{ project, script, ...options },
    settings: { experimental: { orchestrator: true }, ...settings },
  })
  const { children } = chat.session
  if (!options.resume) chat.session.send({ type: 'configure', mode: 'orchestrator' })
  const child = (title) => children.roster.all.find((each) => each.title === title)
  return { ...chat, asked, children, child, states: () => children.roster.all.map(({ state }) => state) }
}
