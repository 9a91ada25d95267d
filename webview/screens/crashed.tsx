import type { VNode } from 'preact'
import type { FallbackProps } from '../controls/boundary'
import { Button } from '../controls/button'
import { Screen } from './screen'

export function Crashed({ error, retry }: FallbackProps): VNode {
  return (
    <Screen title="The chat could not be shown">
      <p role="alert">Your chat and your draft are saved, and a running task carries on.</p>
      <p class="quiet">{String(error)}</p>
      <Button onClick={retry}>Reload the chat</Button>
    </Screen>
  )
}
