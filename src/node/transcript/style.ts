export const STYLE = `
:root { color-scheme: light dark; --page: #fff; --text: #1f2328; --quiet: #59636e; --panel: #f4f6f8; --line: #d5dbe1;
  --link: #0b5fcc; --bad: #c4232e; --added: #d9f7e0; --removed: #ffe4e2 }
@media (prefers-color-scheme: dark) {
  :root { --page: #17191c; --text: #e4e7eb; --quiet: #9ba4ae; --panel: #22262b; --line: #393f47;
    --link: #6cb0ff; --bad: #ff8a84; --added: #1b3a26; --removed: #472325 }
}
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.55 system-ui, sans-serif }
main { max-width: 50rem; margin: auto; padding: 2rem 1rem 4rem; overflow-wrap: anywhere }
header { border-bottom: 1px solid var(--line) }
header p { margin: .25rem 0 1rem }
h1 { margin: 0; font-size: 1.4rem; line-height: 1.3 }
h2 { font-size: 1.1rem }
a { color: var(--link) }
code, pre { font: .875em/1.5 ui-monospace, Menlo, Consolas, monospace }
code { padding: 0; background: none; color: var(--text) }
pre { margin: .5rem 0; padding: .6rem .8rem; max-height: 36rem; overflow: auto; border-radius: 6px; background: var(--panel) }
blockquote { margin-inline: 0; padding-left: 1rem; border-left: 3px solid var(--line) }
table { display: block; overflow: auto; border-collapse: collapse; overflow-wrap: normal }
th, td { padding: .25rem .7rem; border: 1px solid var(--line) }
small { display: block }
header p, small, summary, .step, .notice, .hunk { color: var(--quiet) }
.plain { white-space: pre-wrap }
.user { margin: 1.75rem 0 1rem; padding: .7rem 1rem; border: 1px solid var(--line); border-radius: 8px; background: var(--panel) }
.notice { font-size: .9em }
.reply code { padding: .1em .3em; border-radius: 4px; background: var(--panel) }
details, .step { margin: .2rem 0; padding-left: 1.1rem }
summary { margin-left: -1.1rem; cursor: pointer }
details .user { margin: .5rem 0 }
.failed { color: var(--bad) }
.diff span { display: block; min-width: max-content }
.added { background: var(--added) }
.removed { background: var(--removed) }
`
