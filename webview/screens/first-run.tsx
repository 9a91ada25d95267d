import type { VNode } from 'preact'
import type { LocalServer } from '../../src/protocol/sidebar'
import { Button } from '../controls/button'
import { act, post } from '../host'
import { Screen } from './screen'

export function FirstRun({ localServers }: { localServers: LocalServer[] }): VNode {
  return (
    <Screen title="Welcome to Tiller">
      <p class="quiet">A coding agent that reads, edits and tests your code, with the model of your choice.</p>
      <div class="screen-section">
        <Button onClick={() => act('connect')}>Connect a provider</Button>
        <Button secondary onClick={() => act('demo')}>
          Try the demo
        </Button>
        <p class="quiet">The demo needs no model or key.</p>
      </div>
      {localServers.length > 0 && (
        <div class="screen-section">
          <p class="quiet">Running on this machine</p>
          {localServers.map((server) => (
            <Button key={server.baseUrl} secondary onClick={() => post({ type: 'useLocalServer', server })}>
              Use {server.name}
            </Button>
          ))}
        </div>
      )}
    </Screen>
  )
}
