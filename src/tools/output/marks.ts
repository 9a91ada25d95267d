/** What a line of a test, build, lint or install report says about itself, whatever printed it. */

export type Mark =
  | 'blank'
  | 'pass'
  /** Names the work that is starting. */
  | 'progress'
  | 'totals'
  | 'failure'
  /** A warning, or a passing mention of trouble. */
  | 'warning'
  /** Points at a line of the project's own source. */
  | 'location'
  /** A stack frame in a dependency or the runtime. */
  | 'library'
  | 'plain'

/** No pattern sees more of a line than this, and none nests repeats, so the time a line takes is bounded. */
const SAMPLE = 400

const anyOf = (patterns: RegExp[], flags = ''): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join('|'), flags)

const FAILURE_MARK = anyOf([
  /^(?:[✖✗✘×✕❌●]|not ok\b|E {2}|Traceback\b|\d{1,5}\) )/,
  /^[-[ ]{0,6}(?:FAIL(?:ED|URES?)?|ERROR|FATAL)\b/,
  /^(?:error|[Ff]atal|panic|[\w.]{0,60}(?:Error|Exception))[:[]/,
])
const FAILURE_WORD = anyOf([
  /(?:Error|Exception)(?::| \[|$)/,
  /\b(?:error(?::|\[| [A-Z]{1,4}\d)|FAIL(?:ED)?\b|ERROR\b|panicked\b|[Aa]ssertion\b|Segmentation fault|undefined reference)/,
  /\*\*\* ?[[A-Z]/,
])
/** As whole words, so not in `http-errors` or `error.c`. */
const TROUBLE =
  /(?<![\w/.-])(?:err(?:ors?)?|warn(?:ings?)?|fail(?:s|ed|ures?)?|deprecated|cannot|could not|unable|not found|no such|missing|denied|refused|invalid|undefined|unresolved|unexpected|broken|timed out|killed|aborted|retrying)(?![\w/-]|\.\w)|warning:/i

const PASS = anyOf([
  /^(?:[✓✔√✅]|ok(?: \d| {0,3}\t|$)|(?:--- )?PASS(?:ED)?:? |\[ {0,8}(?:OK|PASS(?:ED)?) {0,8}\] )/,
  /\.\. {0,4}(?:ok|OK|[Pp]assed|PASS(?:ED)?)(?: {1,8}\(?[\d.]{1,9} ?(?:ms|s|sec)\)?)?$/,
  /^\S{1,300} PASSED$| PASSED {1,200}\[ {0,2}\d{1,3}%\]$/,
  /^(?:\S{1,200} )?\.{1,200} {1,200}\[ {0,2}\d{1,3}%\]$|^\.{20,200}(?: \d{1,9}\/\d{1,9})?$/,
])
const NOT_RUN = /# (?:SKIP|TODO)\b/i

const TOTALS = anyOf(
  [
    /\b\d{1,9} (?:tests? |specs? |checks? )?(?:passed|passing|failed|failing|failures?)\b/,
    /^(?:[#ℹ] )?(?:tests?|pass(?:ed)?|fail(?:ed)?|tests run):? {1,8}\d{1,9}(?:$|,)/,
    /^(?:ran|found) \d{1,9} (?:tests?|errors?)\b|^1\.\.\d{1,9}$|^successfully /,
  ],
  'i',
)
const TICKED_TOTALS = /^\S{1,12} (?:all )?\d{1,9} (?:tests?|specs?|checks?|passed|passing)\b/i

/** Followed by a test's name, in which any word can occur. */
const TEST_START = /^(?:# Subtest:|=== (?:RUN|PAUSE|CONT)\b|\[ RUN {1,8}\]|Start {1,6}\d{1,6}: )/
const PROGRESS = anyOf([
  /^(?:\[[\w %/]{1,12}\] )?(?:Compiling|Building|Linking|Download(?:ing|ed)|Fetching|Collecting|Installing|Unpacking) /,
  /^(?:Resolving|Extracting|Using cached|Requirement already satisfied:|Setting up|Preparing to unpack) /,
  /^[━█]{10}/,
])

/** Sets a toolchain's `Compiling serde v1.0.2` apart from a test's own `Fetching user 3`. */
const VERSION_OR_COUNTER = /\d\.\d{1,4}\.\d|^\[ {0,3}\d/

/** Says something about a file, as in `a.js: too large`. */
const REMARK = /\w\.[a-z]\w{0,5}['"`]?: /
/** Steps are listed because diagnostics cannot be: any wording that is not known here may be one. */
const STEP = anyOf([
  /^[a-z][\w+-]{0,20} (?:(?:.{0,200} )?--?[A-Za-z]|.{0,200}https?:)/,
  /^(?:cc|cxx|ar|ld|cp|mv|ln|rm|CC|CXX|AR|LD|GEN) /,
  /^(?:[Bb]uil[dt]|[Bb]undl|[Cc]heck|[Cc]ompil|[Cc]op[iy]|[Cc]reat|[Gg]enerat|[Pp]rocess|[Ww]r[io]t)(?:e|ed|ing)? /,
])
const NEGATION = /(?<![\w/.-])(?:no|not|never|but|un\w{2,20}ed)(?![\w/.-])|n't /i
const PATH = /\w\.[a-z]|\w\/\w/

const LIBRARY_PATH = /node_modules[\\/]|\bnode:|(?:site|dist)-packages[\\/]|[\\/]lib[\\/]python\d|\/rustc\/|\.cargo\//
const FRAME = /^(?:at |❯ |File ")|:\d{1,7}:\d{1,7}\)$/
const RUNTIME_FRAME = /^(?:\d{1,3}: (?:core|std|alloc)::|at (?:java|jdk|sun|org\.junit)\.)/
const LOCATION = /\.[A-Za-z]\w{0,5}(?::\d|\(\d{1,7}[,)]|"?,? line \d)|^\d{1,7}:\d{1,4} /

/** `line` has no white space at either end. The order matters: a pass is a pass whatever its name says. */
export function markOf(line: string, isBuild: boolean): Mark {
  if (!line) return 'blank'
  const text = line.length > SAMPLE ? line.slice(0, SAMPLE - 100) + line.slice(-100) : line
  if (FAILURE_MARK.test(text)) return 'failure'
  if (PASS.test(text)) return TICKED_TOTALS.test(text) ? 'totals' : NOT_RUN.test(text) ? 'plain' : 'pass'
  if (TEST_START.test(text)) return 'progress'
  if (TOTALS.test(text)) return 'totals'
  if (FAILURE_WORD.test(text)) return 'failure'
  if (RUNTIME_FRAME.test(text) || (FRAME.test(text) && LIBRARY_PATH.test(text))) return 'library'
  if (TROUBLE.test(text)) return 'warning'
  if (LOCATION.test(text)) return 'location'
  if (REMARK.test(text)) return 'plain'
  return PROGRESS.test(text) && (isBuild || VERSION_OR_COUNTER.test(text)) ? 'progress' : 'plain'
}

/** The same pattern, to find in many lines at once. Starting at a line feed is several times quicker than at `^`. */
const inLines = ({ source, flags }: RegExp): RegExp =>
  new RegExp(source.replaceAll('^', '\\n[^\\S\\n]*').replaceAll('$', '(?=\\s)'), flags)
const FAILURES = [FAILURE_MARK, FAILURE_WORD].map(inLines)
const WARNINGS = [TROUBLE, LOCATION].map(inLines)

/** False only if none of the lines is a failure, nor, if those count, a warning or a location. */
export function mayHaveTrouble(lines: string, warningsCount: boolean): boolean {
  const text = `\n${lines}\n`
  const isFound = (pattern: RegExp): boolean => pattern.test(text)
  return FAILURES.some(isFound) || (warningsCount && WARNINGS.some(isFound))
}

/** Whether a failure's text may go on to quote output, in which a tick is not a test's result. */
export const startsQuote = (line: string): boolean =>
  /^(?:[+-] |@@ |expected|received|actual|got\b|want\b)/i.test(line) || line.endsWith(':')

/** For a build's step that names a file or an address: the whole line, with such names and numbers masked. */
export function shapeOf(line: string): string | undefined {
  const text = line.slice(0, SAMPLE)
  if (!STEP.test(text) || !PATH.test(text) || REMARK.test(text) || NEGATION.test(text)) return undefined
  return line.replace(/[^\s,;=()]+/g, (word) => (PATH.test(word) ? '/' : word.replace(/\d+/g, '0')))
}
