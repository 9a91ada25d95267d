import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { Task } from '../../src/protocol/entries'
import { depthOf, isFinished } from '../../src/protocol/tasks'
import { Icon } from '../controls/icon'
import { Scroller } from '../controls/panel'
import './changes.css'
import './tasks.css'

const STATUSES: Record<Task['status'], { icon: string; name: string }> = {
  open: { icon: 'circle-large-outline', name: 'To do' },
  doing: { icon: 'play-circle', name: 'In progress' },
  blocked: { icon: 'error', name: 'Blocked' },
  done: { icon: 'pass-filled', name: 'Done' },
  dropped: { icon: 'circle-slash', name: 'Dropped' },
}

interface Props {
  tasks: Task[]
  /** Something else needs the room, so the tree folds away unless the user has opened it. */
  crowded: boolean
}

export function Tasks({ tasks, crowded }: Props): VNode {
  const [chosen, setChosen] = useState<boolean>()
  const open = chosen ?? !crowded
  const unfinished = new Set(tasks.filter((task) => !isFinished(task)).map(({ id }) => id))
  const current = tasks.findLast(({ status }) => status === 'doing')

  return (
    <section class="changes tasks" aria-label="Tasks">
      <div class="changes-row">
        <button type="button" class="changes-name" aria-expanded={open} onClick={() => setChosen(!open)}>
          <Icon name={open ? 'chevron-down' : 'chevron-right'} />
          <span>Tasks</span> <span class="ellipsis quiet changes-folder">{!open && current?.title}</span>{' '}
          <span class="task-note">
            {tasks.length - unfinished.size} of {tasks.length}
          </span>
        </button>
      </div>
      {open && (
        <Scroller label="Task list">
          <ol>
            {tasks.map((task) => (
              <TaskRow key={task.id} task={task} waitsFor={task.after?.filter((id) => unfinished.has(id)) ?? []} />
            ))}
          </ol>
        </Scroller>
      )}
    </section>
  )
}

function TaskRow({ task, waitsFor }: { task: Task; waitsFor: string[] }): VNode {
  const { icon, name } = STATUSES[task.status]
  return (
    <li class={`task task-${task.status}`} style={{ '--depth': String(depthOf(task)) }}>
      <span class="task-status" role="img" aria-label={name} title={name}>
        <Icon name={icon} />
      </span>
      <span>
        <span class="task-note">{task.id}</span> <span class="task-title">{task.title}</span>
        {waitsFor.length > 0 && !isFinished(task) && <span class="task-note"> · waits for {waitsFor.join(', ')}</span>}
      </span>
    </li>
  )
}
