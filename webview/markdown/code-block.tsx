import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { IconButton } from '../controls/icon'
import { Panel, Scroller } from '../controls/panel'
import { post } from '../host'
import { useHighlight } from './use-highlight'
import './code-block.css'

const COPIED_MS = 1500

export function CodeBlock({ code, language }: { code: string; language: string }): VNode {
  const { html, rest } = useHighlight(code, language)
  const run = (action: 'applyCode' | 'insertCode') => (): void => post({ type: 'codeAction', action, code, language })
  return (
    <Panel>
      <div class="code-toolbar">
        <span class="ellipsis">{language}</span>
        <button
          type="button"
          class="text-button"
          title="Propose this as an edit to its file"
          onClick={run('applyCode')}
        >
          Apply
        </button>
        <IconButton icon="insert" label="Insert" title="Insert at the cursor" onClick={run('insertCode')} />
        <CopyButton text={code} />
      </div>
      <Scroller label="Code" class="code">
        <pre>
          <code>
            {/* Safe, since highlight.js escapes the code and adds only spans. */}
            <span dangerouslySetInnerHTML={{ __html: html }} />
            {rest}
          </code>
        </pre>
      </Scroller>
    </Panel>
  )
}

function CopyButton({ text }: { text: string }): VNode {
  const [copied, setCopied] = useState(false)
  useEffect(() => {
    if (!copied) return undefined
    const timer = setTimeout(() => setCopied(false), COPIED_MS)
    return () => clearTimeout(timer)
  }, [copied])

  const copy = (): void => {
    post({ type: 'copy', text })
    setCopied(true)
  }
  return <IconButton icon={copied ? 'check' : 'copy'} label={copied ? 'Copied' : 'Copy'} onClick={copy} />
}
