/** A scripted model for `vscode.lm`. It refuses once, reads a file, and then says what it was sent. */
const vscode = require('vscode')

const MODEL = {
  id: 'parrot',
  name: 'Parrot',
  family: 'parrot',
  version: '1',
  maxInputTokens: 54_321,
  maxOutputTokens: 1000,
  capabilities: { toolCalling: true },
}

exports.activate = () => {
  let hasRefused = false
  vscode.lm.registerLanguageModelChatProvider('scripted', {
    provideLanguageModelChatInformation: () => [MODEL],
    provideTokenCount: async () => 1,
    async provideLanguageModelChatResponse(_model, messages, { tools }, progress) {
      if (!hasRefused) {
        hasRefused = true
        throw vscode.LanguageModelError.NoPermissions('The user said no.')
      }
      const say = (text) => progress.report(new vscode.LanguageModelTextPart(text))
      const [result] = messages.at(-1).content.filter((part) => part instanceof vscode.LanguageModelToolResultPart)
      if (!result) {
        const { name } = tools.find(({ inputSchema }) => inputSchema.required?.join() === 'file_path')
        return progress.report(new vscode.LanguageModelToolCallPart('read:0', name, { file_path: 'word.txt' }))
      }
      const roles = messages.map(({ role }) => vscode.LanguageModelChatMessageRole[role])
      const isPaired = messages.at(-2).content.at(-1).callId === result.callId
      say(`Roles: ${[...new Set(roles)].join(' and ')}. `)
      say(`Paired: ${isPaired}. Word: ${/walrus/.exec(result.content[0].value)}.`)
    },
  })
}
