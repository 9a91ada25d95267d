import '@vscode/codicons/dist/codicon.css'
import './base.css'
import { render } from 'preact'
import { App } from './app'
import { Boundary } from './controls/boundary'
import { Crashed } from './screens/crashed'

const root = document.getElementById('root')
if (!root) throw new Error('The page has no #root element.')

render(
  <main class="sidebar">
    <h1 class="visually-hidden">Tiller</h1>
    <Boundary fallback={Crashed}>
      <App />
    </Boundary>
  </main>,
  root,
)
