import type { VNode } from 'preact'
import { useId, useState } from 'preact/hooks'
import type { StuckEntry } from '../../src/protocol/entries'
import type { Offer } from '../../src/protocol/offer'
import { ANOTHER_APPROACH, PATTERNS, spentLine, stepLine } from '../../src/protocol/stuck'
import { Button, Buttons } from '../controls/button'
import { Icon } from '../controls/icon'
import { Scroller } from '../controls/panel'
import { revealHidden } from '../format'
import { act, command, load, post, save, say } from '../host'
import { TextField } from './text-field'
import './question.css'
import './handoff.css'

interface Props {
  stuck: StuckEntry
  harnesses: Offer['harnesses']
  onChosen(): void
}

/** Why the turn was paused, and the ways on. It is not modal and takes no focus: any message also settles it. */
export function Handoff({ stuck, harnesses, onChosen }: Props): VNode {
  const { pattern, explanation, steps, spent, loopStart } = stuck
  const [hint, setHint] = useState('')
  const explanationId = useId()
  const isRequested = pattern === 'requested'

  const send = (text: string): void => {
    say(text)
    onChosen()
  }
  const carryOn = (): void => send(`${ANOTHER_APPROACH} ${hint}`.trim())
  const stop = (): void => {
    command({ type: 'dismiss' })
    onChosen()
  }

  return (
    <section class="question handoff" role="dialog" aria-label="Handoff" aria-describedby={explanationId}>
      <div role="alert">
        <h2>{isRequested ? PATTERNS[pattern] : `Paused · ${PATTERNS[pattern]}`}</h2>
        <p id={explanationId}>{revealHidden(explanation)}</p>
      </div>
      {steps.length > 0 && <Steps steps={steps} />}
      {!isRequested && <p class="question-hint">{spentLine(spent)}</p>}
      {harnesses.length > 0 && <Harnesses stuck={stuck} harnesses={harnesses} send={send} />}
      {isRequested && harnesses.length === 0 && (
        <p class="quiet">No other agent is available. Install Codex CLI or Claude Code, and allow its skill.</p>
      )}
      <div class="question-actions">
        <TextField label="Hint (optional)" value={hint} onInput={setHint} onEnter={carryOn} />
        <Button secondary={harnesses.length > 0} onClick={carryOn}>
          Continue differently
        </Button>
      </div>
      <Buttons>
        {loopStart && (
          <Button secondary onClick={() => post({ type: 'messageAction', action: 'rewind', id: loopStart })}>
            Rewind to before the loop
          </Button>
        )}
        <Button secondary onClick={() => act('switchModel')}>
          Switch model
        </Button>
        <Button secondary onClick={stop}>
          Stop here
        </Button>
      </Buttons>
    </section>
  )
}

/** Each different step once, with how often it was taken. */
function Steps({ steps }: Pick<StuckEntry, 'steps'>): VNode {
  const times = new Map<string, number>()
  for (const line of steps.map(stepLine)) times.set(line, (times.get(line) ?? 0) + 1)
  return (
    <Scroller label="Steps behind the pause" class="handoff-steps">
      <ul>
        {[...times].map(([line, count]) => (
          <li key={line}>
            {revealHidden(line)} {count > 1 && <span class="quiet">×{count}</span>}
          </li>
        ))}
      </ul>
    </Scroller>
  )
}

function Harnesses({ stuck, harnesses, send }: Omit<Props, 'onChosen'> & { send(text: string): void }): VNode {
  const original = stuck.brief
  const saved = load()?.brief
  const [brief, setBrief] = useState(saved?.original === original ? saved.edited : original)
  const edit = (edited: string): void => {
    setBrief(edited)
    save({ brief: { original, edited } })
  }
  return (
    <>
      <details open={stuck.pattern === 'requested'}>
        <summary>
          Edit the brief <Icon name="chevron-right" />
        </summary>
        <textarea
          class="question-field"
          aria-label="Brief"
          spellcheck={false}
          value={brief}
          onInput={({ currentTarget }) => edit(currentTarget.value)}
        />
      </details>
      <Buttons>
        {harnesses.map(({ name, title }) => (
          <Button key={name} onClick={() => send(`/${name} ${brief.trim() || original}`)}>
            Hand off to {title}
          </Button>
        ))}
      </Buttons>
    </>
  )
}
