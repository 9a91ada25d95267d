/** Package managers, where they only list what is installed. `python -m pip` is not here: a local `pip.py` would run. */
import { texts } from '../parts'
import type { Program, Programs } from './program'

const PACKAGE = /^[\w@][\w@/.-]*$/

const lists =
  (subcommand: RegExp, option: RegExp): Program =>
  ({ args }) => {
    const [first = '', ...rest] = texts(args)
    return { reads: subcommand.test(first) && rest.every((text) => option.test(text) || PACKAGE.test(text)) }
  }

export const PACKAGES: Programs = {
  npm: lists(/^(ls|list)$/, /^(-[agl]|--(all|global|json|long|parseable|(depth|omit)(=\w+)?))$/),
  'pip pip3': lists(/^(list|show)$/, /^(-[elv]|--(editable|local|user|not-required|format(=\w+)?))$/),
}
