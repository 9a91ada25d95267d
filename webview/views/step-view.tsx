import type { VNode } from 'preact'
import type { View } from '../../src/protocol/steps'
import { fileTarget, Link } from '../controls/link'
import { Panel, Scroller } from '../controls/panel'
import { revealHidden } from '../format'
import { Ansi } from './ansi'
import { Diff } from './diff'
import { Locations } from './locations'
import './step-view.css'

/** What a step did, or what a waiting step would do. */
export function StepView({ view }: { view: View }): VNode {
  return <Panel>{contents(view)}</Panel>
}

function contents(view: View): VNode {
  switch (view.type) {
    case 'text':
      return (
        <Scroller label="Details" class="view">
          <pre class="view-text">{view.text}</pre>
        </Scroller>
      )
    case 'diff':
      return (
        <Scroller label={`Changes to ${view.location.label}`} class="view">
          <Diff patch={view.patch} />
        </Scroller>
      )
    case 'locations':
      return (
        <Scroller label="Results" class="view">
          <Locations {...view} />
        </Scroller>
      )
    case 'terminal':
      return <Terminal {...view} />
  }
}

function Terminal({ command, output, file }: Extract<View, { type: 'terminal' }>): VNode {
  return (
    <>
      <Scroller label="Terminal" class="view">
        <pre class="view-text view-command">{revealHidden(command)}</pre>
        {output.trim() && (
          <pre class="view-text view-output">
            <Ansi text={output} />
          </pre>
        )}
      </Scroller>
      {file && (
        <p class="view-footer">
          <Link target={fileTarget({ path: file })}>Open full output</Link>
        </p>
      )}
    </>
  )
}

/** The last lines of a file that is being written, or of a command's output. */
export function LiveView({ text }: { text: string }): VNode {
  return (
    <Panel>
      <div class="view-live">
        <pre>
          <Ansi text={text} />
        </pre>
      </div>
    </Panel>
  )
}
