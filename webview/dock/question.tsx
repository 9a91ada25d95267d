import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { Answer, Grant, Question } from '../../src/protocol/entries'
import { stepVerb } from '../../src/protocol/steps'
import { Button, Buttons } from '../controls/button'
import { fileTarget, Link } from '../controls/link'
import { revealHidden } from '../format'
import { command } from '../host'
import { DiffCounts } from '../views/diff'
import { StepView } from '../views/step-view'
import { TextField } from './text-field'
import './question.css'

interface Props {
  question: Question
  /** How many wait behind this one. */
  more: number
  onAnswered(): void
}

const RULE_NAMES: Record<Grant['kind'], string> = {
  bash: 'Rule: run',
  edit: 'Rule: edit',
  read: 'Rule: read',
  skill: 'Rule: load',
  mcp: 'Rule: use',
  web: 'Rule: fetch',
}

type FormProps<Kind> = { question: Extract<Question, { kind: Kind }>; reply(answer: Answer): void }

/** Takes no focus and has no shortcuts: the user may be typing when it appears. */
export function QuestionCard({ question, more, onAnswered }: Props): VNode {
  const reply = (answer: Answer): void => {
    command({ type: 'answer', id: question.id, answer })
    onAnswered()
  }
  const origin = [
    more > 0 && `${more} more waiting`,
    question.from && `${question.child ? 'From' : 'Sub-agent'}: ${question.from}`,
  ]
    .filter(Boolean)
    .join(' · ')

  return (
    <section class="question" aria-label="Question">
      {origin && (
        <p class="question-origin ellipsis" title={origin}>
          {origin}
        </p>
      )}
      {question.kind === 'permission' ? (
        <Permission question={question} reply={reply} />
      ) : (
        <Choice question={question} reply={reply} />
      )}
    </section>
  )
}

function Permission({
  question: { label, reason, view, grants: proposed = [] },
  reply,
}: FormProps<'permission'>): VNode {
  const [grants, setGrants] = useState(proposed)
  const rules = grants.map((grant) => ({ ...grant, pattern: grant.pattern.trim() })).filter(({ pattern }) => pattern)
  const [why, setWhy] = useState('')
  const deny = (): void => reply({ kind: 'deny', reason: why.trim() || undefined })
  // A command is shown in full just below.
  const subject = view?.type === 'terminal' ? 'a command' : revealHidden(label.subject)
  return (
    <>
      <div>
        <h2>
          {stepVerb(label, 'waiting')}{' '}
          {label.location ? <Link target={fileTarget(label.location)}>{subject}</Link> : subject}{' '}
          {view?.type === 'diff' && <DiffCounts added={view.added} removed={view.removed} />}
        </h2>
        <p class="quiet">{reason}</p>
      </div>
      {view && <StepView view={view} />}
      {grants.map((grant, index) => (
        <label key={index} class="question-rule">
          <span class="quiet">{RULE_NAMES[grant.kind]}</span>
          <input
            class="question-field"
            spellcheck={false}
            title="What Always allow allows in this project. * matches anything."
            value={grant.pattern}
            onInput={({ currentTarget }) => setGrants(grants.with(index, { ...grant, pattern: currentTarget.value }))}
          />
        </label>
      ))}
      <div class="question-actions">
        <Buttons>
          <Button onClick={() => reply({ kind: 'allow' })}>Allow once</Button>
          {rules.length > 0 && (
            <Button secondary onClick={() => reply({ kind: 'allow', grants: rules })}>
              Always allow
            </Button>
          )}
          <Button secondary onClick={deny}>
            Deny
          </Button>
        </Buttons>
        <TextField label="Reason for denying" value={why} onInput={setWhy} onEnter={deny} />
      </div>
    </>
  )
}

function Choice({ question: { text, options }, reply }: FormProps<'choice'>): VNode {
  const [own, setOwn] = useState('')
  const answer = (): void => reply({ kind: 'choice', text: own.trim() })
  return (
    <>
      <h2>{text}</h2>
      <div class="question-options">
        {options.map((option) => (
          <Button key={option} secondary onClick={() => reply({ kind: 'choice', text: option })}>
            {option}
          </Button>
        ))}
      </div>
      <div class="question-actions">
        <TextField label="Your own answer" value={own} onInput={setOwn} onEnter={answer} />
        {own.trim() ? (
          <Button onClick={answer}>Answer</Button>
        ) : (
          <Button secondary onClick={() => reply({ kind: 'deny' })}>
            Skip
          </Button>
        )}
      </div>
    </>
  )
}
