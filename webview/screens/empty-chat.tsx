import { Fragment, type VNode } from 'preact'
import { MODIFIER } from '../keys'
import { Screen } from './screen'

const HINTS = {
  '@': 'Mention a file or folder',
  '/': 'Run a skill or a command',
  Tab: 'Switch the mode',
  [`${MODIFIER}+V`]: 'Paste an image',
  [`${MODIFIER}+Enter`]: 'Steer a running task',
}

export function EmptyChat(): VNode {
  return (
    <Screen title="What shall we work on?">
      <dl class="hints">
        {Object.entries(HINTS).map(([keys, hint]) => (
          <Fragment key={keys}>
            <dt>
              <kbd>{keys}</kbd>
            </dt>
            <dd>{hint}</dd>
          </Fragment>
        ))}
      </dl>
    </Screen>
  )
}
