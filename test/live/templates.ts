/**
 * SmolLM2 is trained to call tools, but its own chat template drops them. These ChatML templates add them, in
 * the syntax that its model card gives. Each server works out from the template how to parse the model's calls.
 */
const HOW_TO_CALL = `To call a tool, write only this, with no other text:
<tool_call>[{"name": "func_name", "arguments": {"argument1": "value1"}}]</tool_call>`

/** It is not trained on results, and without this it goes on making calls for ever. */
const AFTER_RESULT = 'What does the result say? Answer in one plain sentence, without calling a tool.'

/** For llama.cpp. */
export const JINJA_TEMPLATE = `
{%- for message in messages -%}
  {%- if message.role == 'tool' -%}
    {{- '<|im_start|>user\nResult:\n' + message.content + '\n\n${AFTER_RESULT}' -}}
  {%- else -%}
    {{- '<|im_start|>' + message.role + '\n' + (message.content or '') -}}
  {%- endif -%}
  {%- if loop.first and tools -%}
    {{- '\n\nYou have access to the following tools:\n<tools>' + (tools | tojson) + '</tools>\n\n${HOW_TO_CALL}' -}}
  {%- endif -%}
  {%- if message.tool_calls -%}
    {{- '<tool_call>[' -}}
    {%- for call in message.tool_calls -%}
      {{- '{"name": "' + call.function.name + '", "arguments": ' + (call.function.arguments | tojson) + '}' -}}
      {{- '' if loop.last else ', ' -}}
    {%- endfor -%}
    {{- ']</tool_call>' -}}
  {%- endif -%}
  {{- '<|im_end|>\n' -}}
{%- endfor -%}
{%- if add_generation_prompt -%}{{- '<|im_start|>assistant\n' -}}{%- endif -%}`

/** For Ollama. */
export const GO_TEMPLATE = `
{{- range $index, $message := .Messages }}
{{- if eq .Role "tool" }}<|im_start|>user
Result:
{{ .Content }}

${AFTER_RESULT}
{{- else }}<|im_start|>{{ .Role }}
{{ .Content }}
{{- end }}
{{- if and (eq $index 0) $.Tools }}

You have access to the following tools:
<tools>{{ json $.Tools }}</tools>

${HOW_TO_CALL}
{{- end }}
{{- if .ToolCalls }}<tool_call>[
{{- range $position, $call := .ToolCalls }}{{ if $position }}, {{ end -}}
{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
{{- end }}]</tool_call>
{{- end }}<|im_end|>
{{ end }}<|im_start|>assistant
`
