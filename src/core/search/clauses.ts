import { ends } from './terms'

export interface Clause {
  /** In lower case, without leading courtesies. */
  text: string
  /** Tells the reader to do something, rather than stating a fact. */
  isRequest: boolean
}

const FENCED = /```[\s\S]*?(?:```|$)/g
const QUOTED = /`[^`\n]*`|"[^"\n]*"|“[^”\n]*”|「[^」\n]*」|(?<!\w)'[^'\n]*'(?!\w)/g
/** Indented, quoted, stamped with a time or a level, or holding code. */
const PASTED_LINE =
  /^(?:\s{2,}[^\s*-]|[\t>$#[({+]|\/\/|\d[\d/:-]{4}|(?:\w*(?:error|exception)|warn\w*|fatal|hint|remote|info):)|[{};]\s*$/i
const LOG_LEVEL = /\b(?:ERR|ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAIL|FAILED|PASS)\b/
const MOST_TYPED_LINES = 8

const SENTENCE_END = /(?<=[.!?])\s+|(?<=[。！？])|\n/
const CLAUSE_END = /[,;:]\s|[，、；]|\s(?:but|then|so)\s|\s(?=(?:without|instead of|rather than|before|unless)\s)/
const COURTESY =
  /^(?:[\s*-]|\d+[.)]|(?:please|ok|okay|now|also|just|and|then|so|go ahead|let's|help me|(?:can|could|would|will) you|(?:i|we)(?: need| want|'d like| would like)(?: you)?(?: to)?)\b|请|帮我|麻烦)+/
/** The courtesies that make a request of whatever follows. */
const ASKING = /\b(?:need|want|like|you)\b/

const NEGATION =
  /\b(?:no|not|never|dont|without|skip|avoid|stop|instead of|rather than|hold off)\b|n't\b|不要|不用|不需要|无需|别|ないで|せず/
const QUESTION =
  /^(?:what|why|how|when|where|which|who|is|are|was|were|does|did|do (?:i|we|you)|should|can|could|explain|describe|tell me)\b|什么|怎么|如何|[吗呢]|とは|なぜ|ですか/
/** Asks for something only once a condition holds, which nothing here can judge. */
const DEFERRED = /^(?:if|once|after|before|unless|until)\b/
const SUBJECT = /^(?:the|an?|this|that|these|those|my|our|your|its?|i|we|you|he|she|they|there)\b/
const FINITE_VERB = /\b(?:is|are|was|were|has|have|had|will|should|must|fails|failed|broke|crashes|works|returns)\b/
/** "Write a script that deploys" asks for a script. */
const RELATIVE = /\s(?:that|which)\s.*/
const SUBORDINATE = /\s(?:that|which|if|when|where|why|what|because|and)\s.*/

/**
 * What the writer of a message asks for or states in their own words. Pasted and quoted text, questions and whatever is
 * ruled out are dropped, since they mention a topic without asking for work on it.
 */
export function clauses(message: string): Clause[] {
  return prose(message)
    .split(SENTENCE_END)
    .flatMap((sentence) => {
      const parts = sentence.split(CLAUSE_END).map((part) => ({ part, text: part.replace(COURTESY, '').trim() }))
      // A negation or a question reaches to the end of its sentence: "don't stage, commit or push".
      const end = parts.findIndex(({ text }) => NEGATION.test(text) || QUESTION.test(text))
      const deferred = DEFERRED.test(parts[0]?.text ?? '')
      return parts.slice(0, end < 0 ? undefined : end).map(({ part, text }) => {
        const asks = ASKING.test(part.slice(0, part.indexOf(text)))
        return { text: text.replace(RELATIVE, ''), isRequest: !deferred && (asks || isImperative(text)) }
      })
    })
    .filter(({ text }) => text !== '')
}

function isImperative(text: string): boolean {
  return !SUBJECT.test(text) && !FINITE_VERB.test(text.replace(SUBORDINATE, '')) && !/[?？]$/.test(text)
}

function prose(message: string): string {
  const lines = ends(message.replace(FENCED, '\n'))
    .split('\n')
    .filter((line) => line.trim() !== '')
  // Not every line of a log looks like one, so beside a paste only the first and last lines can be the writer's.
  const hasPaste = lines.length > MOST_TYPED_LINES || lines.some(isPasted)
  return lines
    .filter((line, index) => !hasPaste || ((index === 0 || index === lines.length - 1) && !isPasted(line)))
    .join('\n')
    .replaceAll('’', "'")
    .replace(QUOTED, ' quoted ')
    .toLowerCase()
}

function isPasted(line: string): boolean {
  return PASTED_LINE.test(line) || LOG_LEVEL.test(line)
}
